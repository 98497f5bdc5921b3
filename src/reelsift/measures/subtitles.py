"""A clip's lines from a subtitle file beside its video, or at the first of its `subtitle_urls`."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd

from reelsift.addresses import shown
from reelsift.config.settings import Settings
from reelsift.measures.columns import digest_of
from reelsift.measures.context import MeasureContext
from reelsift.measures.measure import Measure
from reelsift.models.request import ModelReply, NoReply, Unreadable
from reelsift.sources.tables.files import open_text
from reelsift.video.stored_clip import StoredClip

Cue = tuple[float, float, str]


def subtitles(settings: Settings) -> Measure:
    return Measure(
        name="subtitles",
        stage="sound",
        rank=10,
        columns={"subtitles": str},
        run=_run,
        depends_on=settings.tables.encoding,
        keys=lambda clips: digest_of(clips["clip_id"], clips["subtitle_version"], clips["subtitle_url"]),
    )


def _run(context: MeasureContext, clips: Iterable[StoredClip]) -> Iterator[ModelReply]:
    for _, group in groupby(clips, key=lambda clip: clip.video_id):
        own = list(group)
        cues = _cues_of_video(context, own[0])
        if not isinstance(cues, list):
            yield from (ModelReply(clip.key, cues) for clip in own)
            continue
        starts, ends = (np.array([cue[side] for cue in cues]) for side in (0, 1))
        for clip in own:
            # A line belongs to the clip if they share half of the shorter of the two.
            shared = np.minimum(ends, clip.end_s) - np.maximum(starts, clip.start_s)
            shorter = np.minimum(ends - starts, clip.end_s - clip.start_s)
            lines = [cues[number][2] for number in np.flatnonzero(shared > shorter / 2)]
            yield ModelReply(clip.key, {"subtitles": "\n".join(dict.fromkeys(lines))})


def _cues_of_video(context: MeasureContext, clip: StoredClip) -> list[Cue] | Unreadable | NoReply:
    file, url, encoding = clip.columns["subtitle_file"], clip.columns["subtitle_url"], context.settings.tables.encoding
    if pd.notna(file):
        return _read_cues(Path(file), file, encoding)
    return _read_cues(context.layout.subtitles(url), shown(url), encoding) if pd.notna(url) else []


def _read_cues(path: Path, name: str, encoding: str | None) -> list[Cue] | Unreadable | NoReply:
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
