"""Takes the surviving clips' sound out of their sources, once, for the measures that listen."""

import hashlib
import pickle
import tempfile
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from reelsift.config.settings import Settings
from reelsift.errors import BadVideo
from reelsift.measures.audio import Samples, from_opus, read_spans, to_opus
from reelsift.measures.columns import digest_of
from reelsift.measures.context import MeasureContext
from reelsift.measures.measure import Measure
from reelsift.models.batches import batched
from reelsift.models.request import ModelReply, NoReply, Unreadable
from reelsift.records import Video
from reelsift.storage.files import size_on_disk
from reelsift.storage.scans import read_pictures
from reelsift.video.identity import unchanged
from reelsift.video.isolation import run_isolated
from reelsift.video.stored_clip import StoredClip

SILENCE = "silence"  # The key of every clip without sound.
QUIETEST = 0.001  # Of full scale: -60 dB.
VIDEOS_PER_WORKER = 4
COLUMNS = {"sound_key": str, "sound_file": str, "sound_offset": int, "sound_size": int}
Taken = list[tuple[str, bytes]] | Unreadable | NoReply


def sound(settings: Settings) -> Measure:
    return Measure(
        name="sound", stage="sound", seconds_per_clip=0.3, columns=COLUMNS, run=_run, keys=span_of_file, lost_keys=_lost
    )


def span_of_file(clips: pd.DataFrame) -> pd.Series:
    """Keys by the source file, since the same pictures may come with other sound."""
    return digest_of(clips["clip_id"], clips["source_stamp"])


def read_sound(context: MeasureContext, clip: StoredClip) -> Samples:
    file, offset, size = (clip.columns[name] for name in ("sound_file", "sound_offset", "sound_size"))
    return from_opus(read_pictures(context.layout.journals / file, offset, [size])[0])


def _lost(answers: pd.DataFrame, journals_root: Path) -> pd.Index:
    sizes = {file: size_on_disk(journals_root / file) or 0 for file in answers["sound_file"].dropna().unique()}
    return answers.index[answers["sound_offset"] + answers["sound_size"] > answers["sound_file"].map(sizes)]


def _run(context: MeasureContext, clips: Iterable[StoredClip]) -> Iterator[ModelReply]:
    by_video: defaultdict[str, list[StoredClip]] = defaultdict(list)
    for clip in sorted(clips, key=lambda clip: clip.start_s):
        by_video[clip.video_id].append(clip)
    file = context.journal_folder / f"{uuid.uuid4().hex}.sound"
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("wb", buffering=0) as stored:
        for video_id, taken in _take(context, by_video):
            keys = [clip.key for clip in by_video[video_id]]
            if not isinstance(taken, list):
                yield from (ModelReply(key, taken) for key in keys)
                continue
            for key, (digest, opus) in zip(keys, taken or [(SILENCE, b"")] * len(keys), strict=True):
                place = digest, "/".join(file.parts[-3:]), stored.tell(), stored.write(opus)
                yield ModelReply(key, dict(zip(COLUMNS, place, strict=True)))


def _take(context: MeasureContext, by_video: dict[str, list[StoredClip]]) -> Iterator[tuple[str, Taken]]:
    """An empty list stands for a video without sound."""
    videos = [context.videos[video_id] for video_id in by_video]
    yield from ((video.video_id, []) for video in videos if not video.has_audio)
    with tempfile.TemporaryDirectory() as scratch:

        def work(video: Video) -> None:
            spans = [(clip.start_s, clip.end_s) for clip in by_video[video.video_id]]
            try:
                if video.status != "ok":
                    raise BadVideo(video.reason, retry=video.retry)
                taken: Taken = [_stored(samples) for samples in read_spans(unchanged(video), spans)]
            except BadVideo as error:
                taken = _fault(error)
            Path(scratch, video.video_id).write_bytes(pickle.dumps(taken))

        for batch in batched([video for video in videos if video.has_audio], VIDEOS_PER_WORKER * context.threads):
            failures = run_isolated(work, batch, context.threads, context.settings.split.stall_seconds)
            died = {video.video_id: _fault(cause) for video, cause in failures}
            for part in (Path(scratch, video.video_id) for video in batch):
                yield part.name, died.get(part.name) or pickle.loads(part.read_bytes())
                part.unlink(missing_ok=True)


def _stored(samples: Samples) -> tuple[str, bytes]:
    if np.abs(samples).max() < QUIETEST:
        return SILENCE, b""
    return hashlib.blake2b(samples.tobytes(), digest_size=12).hexdigest(), to_opus(samples)


def _fault(error: BadVideo) -> Unreadable | NoReply:
    return NoReply(str(error)) if error.retry else Unreadable(str(error))
