"""Everything that is learnt from a video, in one decode."""

import hashlib
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

import numpy as np
from av.codec.hwaccel import HWAccel

from reelsift.config.settings import Settings
from reelsift.errors import BadVideo
from reelsift.records import Clip, Shot, Video
from reelsift.shots import make_detector
from reelsift.video import spans
from reelsift.video.decode import DecodeMode, Decoder, Irregular
from reelsift.video.isolation import report_progress
from reelsift.video.motion import MotionTracker
from reelsift.video.pictures import Pictures
from reelsift.video.skipping import can_skip
from reelsift.video.stills import StillSpool


@dataclass(frozen=True)
class Scan:
    video: Video
    shots: list[Shot]
    clips: list[Clip]


def scan(video: Video, settings: Settings, stills: IO[bytes], threads: int = 1, scratch: Path | None = None) -> Scan:
    """Finds a probed video's shots and clips, and writes each clip's stills, one after another, to `stills`."""
    hardware = HWAccel("cuda", allow_software_fallback=True) if settings.split.decoder == "nvdec" else None
    mode = DecodeMode(threads, can_skip(video), hardware=hardware)
    while True:
        try:
            return _scan(video, settings, stills, mode, scratch)
        except Irregular as irregular:
            mode = irregular.mode


def _scan(video: Video, settings: Settings, stills: IO[bytes], mode: DecodeMode, scratch: Path | None) -> Scan:
    detector = make_detector(settings, video)
    decoder = Decoder(video, replace(mode, skip=mode.skip and not detector.needs_every_frame))
    pictures = Pictures(video, settings.split.frame_size)
    motion = MotionTracker(pictures.stored_aspect)
    with tempfile.TemporaryFile(dir=scratch) as spool_file:
        spool = StillSpool(spool_file, settings.clips.min_seconds)
        for frame, time in decoder.frames():
            thumbnail = pictures.thumbnail(frame)
            detector.watch(thumbnail, time, frame.key_frame)
            motion.watch(thumbnail, time)
            if spool.wants(time):
                spool.add(pictures.still(frame), time)

        timeline = decoder.timeline
        if not timeline.seen:
            raise BadVideo("unreadable: no frame could be decoded")
        damaged, cut_off = spans.find_damage(timeline, video)
        shot_spans = spans.without(spans.to_frames(detector.shots(), timeline, video, pictures), damaged)
        seconds = np.asarray(timeline.seconds)
        clips = []
        for start, end in (span for shot in shot_spans for span in spans.clip_spans(shot, seconds, settings.clips)):
            report_progress()
            start_s, end_s = timeline.seconds[start], timeline.seconds[end]
            if jpegs := spool.between(start_s, end_s):
                joined = b"".join(jpegs)
                stills.write(joined)
                clip_id = f"{video.video_id}_{start:06d}_{end:06d}"
                key = hashlib.sha256(joined).hexdigest()[:24]
                sizes = [len(jpeg) for jpeg in jpegs]
                clips.append(Clip(start, end, start_s, end_s, clip_id, key, sizes, motion.between(start_s, end_s)))

    frames, duration = len(timeline.pts), timeline.seconds[-1]
    reason = ""
    if cut_off:
        reason = f"cut off: {duration:.1f} s of {video.duration_s:.1f} s play"
    elif damaged:
        reason = f"damaged: {len(damaged)} frames, the first at {timeline.seconds[damaged[0]]:.1f} s, are left out"
    return Scan(
        replace(video, frames=frames, duration_s=duration, fps=frames / duration, reason=reason),
        [Shot(start, end, timeline.seconds[start], timeline.seconds[end]) for start, end in shot_spans],
        clips,
    )
