"""Everything that is learnt from a video, in one decode."""

import hashlib
import tempfile
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np

from reelsift.config.settings import Settings
from reelsift.errors import BadVideo
from reelsift.records import Clip, Shot, Video, span_frames, span_seconds
from reelsift.video import spans
from reelsift.video.decode import DecodeMode, Decoder, Irregular, Timeline
from reelsift.video.isolation import report_progress
from reelsift.video.motion import MotionTracker
from reelsift.video.nvdec import nvdec
from reelsift.video.periods import Period, Watchers, can_leave_out, periods_of
from reelsift.video.pictures import Pictures
from reelsift.video.shots import make_detector
from reelsift.video.skipping import can_skip, needs_deblocking
from reelsift.video.spool import StillSpool, StripSpool

CONTEXT_S = 1  # Around a given span, so that a transition at its edge is known for one.


@dataclass(frozen=True)
class Scan:
    video: Video
    shots: list[Shot]
    clips: list[Clip]


def scan(video: Video, settings: Settings, out: IO[bytes], threads: int = 1, scratch: Path | None = None) -> Scan:
    """Finds a probed video's shots and clips, and writes each clip's stills and then its strip to `out`."""
    hardware = nvdec() if settings.split.decoder == "nvdec" else None
    needs_every_frame = make_detector(settings, video.fps).needs_every_frame
    periods = periods_of(video, margin_s=0 if needs_every_frame else CONTEXT_S)
    mode = DecodeMode(
        threads,
        skip=can_skip(video) and not needs_every_frame,
        deblock=needs_deblocking(video, settings.split.frame_size),
        hardware=hardware,
        periods=periods if can_leave_out(video) else (),
    )
    while True:
        try:
            return _scan(video, settings, out, mode, periods, scratch)
        except Irregular as irregular:
            mode = irregular.mode


def _scan(
    video: Video,
    settings: Settings,
    out: IO[bytes],
    mode: DecodeMode,
    periods: tuple[Period, ...],
    scratch: Path | None,
) -> Scan:
    decoder, watchers = Decoder(video, mode), Watchers(periods, partial(make_detector, settings, video.fps))
    pictures = Pictures(video, settings.split.frame_size)
    with (
        tempfile.TemporaryFile(dir=scratch) as stills_file,
        tempfile.TemporaryFile(dir=scratch) as strip_file,
        tempfile.TemporaryFile(dir=scratch) as motion_file,
    ):
        motion = MotionTracker(motion_file, pictures.stored_aspect, video.rotation, video.mirrored)
        stills, strip = StillSpool(stills_file, settings.clips.min_seconds), StripSpool(strip_file)
        for place, (frame, seconds) in enumerate(decoder.frames()):
            if (detector := watchers.at(seconds, place)) is None:
                continue
            thumbnail = pictures.thumbnail(frame)
            if not settings.clips.whole:
                detector.watch(thumbnail, seconds, frame.key_frame)
            if (grey := motion.watch(thumbnail, seconds)) is not None:
                strip.add(grey, seconds)
            if stills.wants(seconds):
                stills.add(pictures.still(frame), seconds)

        timeline = decoder.timeline
        if not timeline.seen:
            raise BadVideo("unreadable: no frame could be decoded")
        damaged, cut_off = spans.find_damage(timeline, video)
        times = np.asarray(timeline.seconds)
        given = {
            key: span_frames(key, len(timeline.pts)) or spans.frames_of(span_seconds(key), times)
            for key in video.spans.split()
        }
        if settings.clips.whole:
            shots, pieces = spans.taken_whole(given, damaged)
        else:
            found = [shot for seen in watchers.shots() for shot in spans.to_frames(seen, timeline, video, pictures)]
            unusable = sorted({*damaged, *spans.before_holes(times)})
            shots, pieces = spans.cut_up(given, spans.without(found, unusable), times, settings.clips)
        clips = []
        for (start, end), key in sorted(pieces.items()):
            report_progress()
            period = timeline.seconds[start], timeline.seconds[end]
            if jpegs := stills.between(*period):
                clip_id = f"{video.video_id}_{start:06d}_{end:06d}"
                frames_key = hashlib.sha256(b"".join(jpegs)).hexdigest()[:24]
                sizes = [out.write(jpeg) for jpeg in jpegs]
                strip_size = out.write(pictures.strip(strip.between(*period)))
                series, is_whole = motion.between(*period), (start, end) == given[key]
                clips.append(Clip(start, end, *period, clip_id, frames_key, sizes, strip_size, series, key, is_whole))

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
    elif late := sum(
        span_seconds(key)[0] >= duration or span_frames(key, frames) == (frames, frames) for key in video.spans.split()
    ):
        reason = f"too short: it ends at {duration:.1f} s, before the start of {late} of its given spans"
    return replace(video, frames=frames, duration_s=duration, fps=frames / duration, reason=reason)
