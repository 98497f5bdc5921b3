"""Everything that is learnt from a video, in one decode."""

import hashlib
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

import numpy as np

from reelsift.config.settings import Settings
from reelsift.errors import BadVideo
from reelsift.records import Clip, Shot, Video
from reelsift.shots import make_detector
from reelsift.video import spans
from reelsift.video.decode import DecodeMode, Decoder, Irregular, Timeline
from reelsift.video.isolation import report_progress
from reelsift.video.motion import MotionTracker
from reelsift.video.nvdec import nvdec
from reelsift.video.pictures import Pictures
from reelsift.video.skipping import can_skip, needs_deblocking
from reelsift.video.spool import StillSpool, StripSpool


@dataclass(frozen=True)
class Scan:
    video: Video
    shots: list[Shot]
    clips: list[Clip]


def scan(video: Video, settings: Settings, out: IO[bytes], threads: int = 1, scratch: Path | None = None) -> Scan:
    """Finds a probed video's shots and clips, and writes each clip's stills and then its strip to `out`."""
    hardware = nvdec() if settings.split.decoder == "nvdec" else None
    mode = DecodeMode(threads, can_skip(video), needs_deblocking(video, settings.split.frame_size), hardware=hardware)
    while True:
        try:
            return _scan(video, settings, out, mode, scratch)
        except Irregular as irregular:
            mode = irregular.mode


def _scan(video: Video, settings: Settings, out: IO[bytes], mode: DecodeMode, scratch: Path | None) -> Scan:
    detector = make_detector(settings, video.fps)
    decoder = Decoder(video, replace(mode, skip=mode.skip and not detector.needs_every_frame))
    pictures = Pictures(video, settings.split.frame_size)
    motion = MotionTracker(pictures.stored_aspect, video.rotation, video.mirrored)
    with tempfile.TemporaryFile(dir=scratch) as stills_file, tempfile.TemporaryFile(dir=scratch) as strip_file:
        stills, strip = StillSpool(stills_file, settings.clips.min_seconds), StripSpool(strip_file)
        for frame, seconds in decoder.frames():
            thumbnail = pictures.thumbnail(frame)
            detector.watch(thumbnail, seconds, frame.key_frame)
            if (grey := motion.watch(thumbnail, seconds)) is not None:
                strip.add(grey, seconds)
            if stills.wants(seconds):
                stills.add(pictures.still(frame), seconds)

        timeline = decoder.timeline
        if not timeline.seen:
            raise BadVideo("unreadable: no frame could be decoded")
        damaged, cut_off = spans.find_damage(timeline, video)
        shots = spans.without(spans.to_frames(detector.shots(), timeline, video, pictures), damaged)
        times = np.asarray(timeline.seconds)
        clips = []
        for start, end in (span for shot in shots for span in spans.clip_spans(shot, times, settings.clips)):
            report_progress()
            period = timeline.seconds[start], timeline.seconds[end]
            if jpegs := stills.between(*period):
                clip_id = f"{video.video_id}_{start:06d}_{end:06d}"
                key = hashlib.sha256(b"".join(jpegs)).hexdigest()[:24]
                sizes = [out.write(jpeg) for jpeg in jpegs]
                strip_size = out.write(pictures.strip(strip.between(*period)))
                clips.append(Clip(start, end, *period, clip_id, key, sizes, strip_size, motion.between(*period)))

    return Scan(
        _as_played(video, timeline, damaged, cut_off),
        [Shot(start, end, timeline.seconds[start], timeline.seconds[end]) for start, end in shots],
        clips,
    )


def _as_played(video: Video, timeline: Timeline, damaged: list[int], cut_off: bool) -> Video:
    frames, duration = len(timeline.pts), timeline.seconds[-1]
    reason = ""
    if cut_off:
        reason = f"cut off: {duration:.1f} s of {video.duration_s:.1f} s play"
    elif damaged:
        reason = f"damaged: {len(damaged)} frames, the first at {timeline.seconds[damaged[0]]:.1f} s, are left out"
    return replace(video, frames=frames, duration_s=duration, fps=frames / duration, reason=reason)
