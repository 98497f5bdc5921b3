"""A clip's lines from a subtitle file beside its video, or at the first of its `subtitle_urls`."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

from reelsift.addresses import shown
from reelsift.config.settings import Settings
from reelsift.measures.measure import Measure, Workbench, text_column
from reelsift.measures.sound import span_of_file
from reelsift.models.request import ModelReply, NoReply, Unreadable
from reelsift.sources.tables.files import open_text

ENDINGS = (".srt", ".vtt", ".ass", ".ssa")
Cue = tuple[float, float, str]


def subtitles(settings: Settings) -> Measure:
    encoding = settings.tables.encoding
    run, columns = partial(_run, encoding), {"subtitles": str}
    return Measure("subtitles", "sound", 10, 0.01, columns, run, encoding, subject=span_of_file, is_kept=False)


def first_url(clips: pd.DataFrame) -> pd.Series:
    return text_column(clips, "subtitle_urls").str.extract(r"(\S+)", expand=False)


def _run(encoding: str | None, bench: Workbench, clips: pd.DataFrame) -> Iterator[ModelReply]:
    read = partial(_cues, encoding=encoding)
    _files_in.cache_clear()
    for _, own in clips.assign(url=first_url(clips).fillna("")).groupby("video_id"):
        source, url = Path(own["source"].iloc[0]), own["url"].iloc[0]
        beside = _files_in(source.parent).get(source.stem, []) if source.is_absolute() else []
        cues = read(beside[0], str(beside[0])) if beside else read(bench.subtitle_file(url), shown(url)) if url else []
        if not isinstance(cues, list):
            yield from (ModelReply(key, cues) for key in own["key"])
            continue
        starts, ends = (np.array([cue[side] for cue in cues]) for side in (0, 1))
        for clip in own.itertuples():
            # A line belongs to the clip if they share half of the shorter of the two.
            shared = np.minimum(ends, clip.end_s) - np.maximum(starts, clip.start_s)
            lines = [cues[n][2] for n in np.flatnonzero(shared > np.minimum(ends - starts, clip.duration_s) / 2)]
            yield ModelReply(clip.key, {"subtitles": "\n".join(dict.fromkeys(lines))})


def _cues(path: Path, name: str, encoding: str | None) -> list[Cue] | Unreadable | NoReply:
    import pysubs2

    try:
        with open_text(path, encoding) as file:
            text = file.read()
        events = sorted(pysubs2.SSAFile.from_string("\n".join(text.splitlines()))) if text.strip() else []
    except OSError as error:
        return NoReply(f"cannot read {name}: {error.strerror}")
    except UnicodeError:
        return Unreadable(f"{name} is not {encoding or 'UTF-8'}; save it as UTF-8, or set tables.encoding")
    except (pysubs2.Pysubs2Error, ValueError) as error:
        return Unreadable(f"{name} holds no subtitles that can be read: {error}")
    return [(e.start / 1000, e.end / 1000, " ".join(e.plaintext.split())) for e in events if e.is_text and e.plaintext]


@lru_cache(maxsize=64)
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
