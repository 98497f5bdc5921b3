"""Takes the surviving clips' sound out of their sources, once, for the measures that listen."""

import hashlib
import pickle
import tempfile
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from reelsift.config.settings import Settings
from reelsift.errors import BadVideo
from reelsift.measures.audio import Samples, from_opus, read_spans, to_opus
from reelsift.measures.measure import Measure, Workbench, digest_of
from reelsift.models.batches import batched
from reelsift.models.request import ModelReply, NoReply, Unreadable
from reelsift.records import Video
from reelsift.storage.scans import read_pictures
from reelsift.video.isolation import run_isolated

SILENCE = "silence"  # The key of every clip without sound.
QUIETEST = 0.001  # Of full scale: -60 dB.
VIDEOS_PER_WORKER = 4
COLUMNS = {"sound_key": str, "sound_file": str, "sound_offset": int, "sound_size": int}
Taken = list[tuple[str, bytes]] | Unreadable | NoReply


def sound(settings: Settings) -> Measure:
    def run(bench: Workbench, clips: pd.DataFrame) -> Iterator[ModelReply]:
        by_video = clips.sort_values("start_s").groupby("video_id")
        file = bench.folder / f"{uuid.uuid4().hex}.sound"
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("wb", buffering=0) as stored:
            for video_id, taken in _take(bench, by_video, settings.split.stall_seconds):
                keys = by_video.get_group(video_id)["key"]
                if not isinstance(taken, list):
                    yield from (ModelReply(key, taken) for key in keys)
                    continue
                for key, (digest, opus) in zip(keys, taken or [(SILENCE, b"")] * len(keys), strict=True):
                    place = digest, "/".join(file.parts[-3:]), stored.tell(), stored.write(opus)
                    yield ModelReply(key, dict(zip(COLUMNS, place, strict=True)))

    return Measure("sound", "sound", 0, 0.3, COLUMNS, run, subject=span_of_file)


def span_of_file(clips: pd.DataFrame) -> pd.Series:
    """The same pictures may come with other sound."""
    return digest_of(clips["clip_id"], clips["source_stamp"])


def read_sound(bench: Workbench, clip: Any) -> Samples:
    return from_opus(read_pictures(bench.folder.parents[1] / clip.sound_file, clip.sound_offset, [clip.sound_size])[0])


def _take(bench: Workbench, by_video: Any, stall_seconds: int) -> Iterator[tuple[str, Taken]]:
    """An empty list stands for a video without sound."""
    videos = bench.videos(by_video.groups)
    yield from ((video.video_id, []) for video in videos if not video.has_audio)
    with tempfile.TemporaryDirectory() as scratch:

        def work(video: Video) -> None:
            spans = by_video.get_group(video.video_id)[["start_s", "end_s"]].to_numpy().tolist()
            try:
                if video.status != "ok":
                    raise BadVideo(video.reason, retry=video.retry)
                taken: Taken = [_stored(samples) for samples in read_spans(video, spans)]
            except BadVideo as error:
                taken = _fault(error)
            Path(scratch, video.video_id).write_bytes(pickle.dumps(taken))

        for batch in batched(bench.at_hand([v for v in videos if v.has_audio]), VIDEOS_PER_WORKER * bench.threads):
            died = {v.video_id: _fault(cause) for v, cause in run_isolated(work, batch, bench.threads, stall_seconds)}
            for part in (Path(scratch, video.video_id) for video in batch):
                yield part.name, died.get(part.name) or pickle.loads(part.read_bytes())
                part.unlink(missing_ok=True)


def _stored(samples: Samples) -> tuple[str, bytes]:
    if np.abs(samples).max() < QUIETEST:
        return SILENCE, b""
    return hashlib.blake2b(samples.tobytes(), digest_size=12).hexdigest(), to_opus(samples)


def _fault(error: BadVideo) -> Unreadable | NoReply:
    return NoReply(str(error)) if error.retry else Unreadable(str(error))
