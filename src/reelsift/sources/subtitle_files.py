"""The subtitle files that lie beside local videos."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

ENDINGS = (".srt", ".vtt", ".ass", ".ssa")


def subtitle_files(video_paths: Mapping[str, str]) -> dict[str, list[str]]:
    """By video id: the path of its subtitle file, and a version that changes when the file is edited."""
    files_in, found = cache(_files_in), {}
    for video_id, path in video_paths.items():
        video = Path(path)
        with suppress(OSError):
            for file in files_in(video.parent).get(video.stem, [])[:1]:
                stat = file.stat()
                found[video_id] = [str(file), f"{stat.st_size}-{stat.st_mtime_ns}"]
    return found


def _files_in(folder: Path) -> dict[str, list[Path]]:
    """By the stem of the video that they belong to: `film.srt` first, then those like `film.en.srt`."""
    found = defaultdict(list)
    for path in sorted(folder.glob("*"), key=lambda path: (len(path.stem), path.name)):
        if path.suffix.lower() in ENDINGS:
            found[path.stem].append(path)
            stem, _, language = path.stem.rpartition(".")
            if language.replace("-", "").replace("_", "").isalpha():
                found[stem].append(path)
    return found
