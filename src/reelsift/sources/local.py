"""Files, folders and globs."""

import glob
import os
from collections.abc import Iterator
from pathlib import Path

from reelsift.errors import ReelsiftError

# Whatever else a folder holds is probed, so that a video with an unusual ending is never lost.
SIDECAR_ENDINGS = tuple(
    f".{ending}"
    for group in (
        "txt md rst pdf doc docx xls xlsx html htm log nfo ini url lnk db sqlite md5 sha256 torrent",
        "csv tsv json jsonl xml yaml yml toml parquet npy npz pkl pt py sh ipynb",
        "srt vtt ass ssa sub idx lrc m3u m3u8 ods part ytdl jpg jpeg png webp bmp tif tiff svg heic thm xmp",
    )
    for ending in group.split()
)


def local_files(source: str, ignore: set[str], pass_over: bool = True) -> tuple[list[str], int]:
    """The paths to probe, and how many files were passed over. A file named outright is always probed."""
    path = Path(source)
    if os.path.lexists(path) and not path.is_dir():
        return [_canonical(path)], 0
    matches = [path] if path.is_dir() else [Path(match) for match in sorted(glob.glob(source, recursive=True))]  # noqa: PTH207
    if not matches:
        raise ReelsiftError(f"the source {source} does not exist")
    visited = set(ignore)
    files = [file for m in matches for file in (walk(str(m.resolve()), visited) if m.is_dir() else [_canonical(m)])]
    videos = [file for file in files if not (pass_over and file.lower().endswith(SIDECAR_ENDINGS))]
    if not videos:
        raise ReelsiftError(f"the source {source} holds no video")
    return videos, len(files) - len(videos)


def _canonical(file: Path) -> str:
    # A link keeps its own name, which may be the only meaningful one.
    return str(file.parent.resolve() / file.name)


def walk(folder: str, visited: set[str]) -> Iterator[str]:
    if folder in visited:
        return
    visited.add(folder)
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        raise ReelsiftError(f"cannot list the folder {folder}: {error.strerror}") from None
    for entry in entries:
        if not entry.name.startswith("."):
            yield from walk(os.path.realpath(entry.path), visited) if entry.is_dir() else [entry.path]
