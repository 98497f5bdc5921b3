"""From a detector's answer to spans of frames: exact cuts, no damage, and clips of the wanted length."""

import bisect
import math
from itertools import groupby, pairwise

import cv2
import numpy as np

from reelsift.config.settings import Clips
from reelsift.errors import BadVideo
from reelsift.records import Floats, Image, Span, Video
from reelsift.video.container import survey
from reelsift.video.decode import Timeline, frames_within
from reelsift.video.lengths import fitted_spans
from reelsift.video.periods import ROUNDING_S, joined
from reelsift.video.pictures import Pictures

CLEAR_CUT = 1.3  # How far the largest change must stand above the others.
SHORTEST_HOLE_S = 0.4
HOLE_STEPS = 3.5


def to_frames(seen_spans: list[Span], timeline: Timeline, video: Video, pictures: Pictures) -> list[Span]:
    """Spans of decoded frames as spans of all frames. Skipped frames at a cut are decoded, to find its frame."""
    spans = [[timeline.seen[start], timeline.seen[end - 1] + 1] for start, end in seen_spans]
    inexact = [
        (left, right)
        for (left, right), (seen_left, seen_right) in zip(pairwise(spans), pairwise(seen_spans), strict=True)
        if seen_left[1] == seen_right[0] and left[1] < right[0]
    ]
    # Reaching a cut takes decoding from the key frame before it, so the cuts that share one are reached together.
    for earlier_keys, group in groupby(inexact, lambda cut: bisect.bisect_right(timeline.keyframes, cut[0][1] - 1)):
        key, cuts = timeline.keyframes[earlier_keys - 1] if earlier_keys else 0, list(group)
        small = _small_frames([(left[1] - 1, right[0]) for left, right in cuts], key, timeline, video, pictures)
        for left, right in cuts:
            if cut := _find_cut(left[1] - 1, [small.get(pts) for pts in timeline.pts[left[1] - 1 : right[0] + 1]]):
                left[1] = right[0] = cut
    return [(start, end) for start, end in spans]


def _small_frames(
    stretches: list[tuple[int, int]], key: int, timeline: Timeline, video: Video, pictures: Pictures
) -> dict[int | None, Image]:
    """By timestamp, those from the first to the last frame of each stretch."""
    timed = [(timeline.pts[first], timeline.pts[last]) for first, last in stretches]
    try:
        return {
            frame.pts: np.asarray(
                cv2.resize(pictures.thumbnail(frame), (32, 18), interpolation=cv2.INTER_AREA), np.uint8
            )
            for frame in frames_within(video, timed, timeline.pts[key])
        }
    except BadVideo as error:  # Some files play from the start but cannot be sought in.
        if error.retry:
            raise
        return {}


def _find_cut(first: int, frames: list[Image | None]) -> int | None:
    """None when no single step stands out. The frames in between then belong to neither shot."""
    decoded = [frame for frame in frames if frame is not None]
    if len(decoded) < len(frames):
        return None
    changes = np.array([cv2.norm(a, b, cv2.NORM_L1) for a, b in pairwise(decoded)])
    runner_up, largest = np.argsort(changes)[-2:]
    return first + 1 + int(largest) if changes[largest] > CLEAR_CUT * changes[runner_up] else None


def find_damage(timeline: Timeline, video: Video) -> tuple[list[int], bool]:
    """The frames that are damaged or border on lost ones, and whether the file stops before its end."""
    steps = np.diff(timeline.seconds)
    holes = np.flatnonzero(steps > 1.9 * np.median(steps))
    is_short = timeline.seconds[-1] < 0.98 * (video.duration_s or 0) - 0.1
    # A varying frame rate and a wrong header look the same from here; the demuxer's complaints tell them apart.
    faults = survey(video).fault_pts if len(holes) or is_short else []
    damaged = set(timeline.damaged)
    for fault in faults:
        frame = int(np.abs(np.asarray(timeline.pts, float) - fault).argmin())
        for hole in holes[np.abs(holes - frame) <= 8].tolist():
            next_key = next((key for key in timeline.keyframes if key > hole), len(timeline.pts))
            damaged.update(range(hole, next_key))
    return sorted(damaged), is_short and bool(faults or damaged)


def before_holes(seconds: Floats) -> list[int]:
    """The frames after which the timestamps leap. Each stays on show through the hole, so it belongs to no shot."""
    steps = np.diff(seconds[:-1])
    return [
        frame
        for frame in np.flatnonzero(steps >= SHORTEST_HOLE_S).tolist()
        # The rate may vary: a hole stands out from the steps near it.
        if steps[frame] > HOLE_STEPS * np.median(steps[max(0, frame - 5) : frame + 6])
    ]


def without(spans: list[Span], frames: list[int]) -> list[Span]:
    """What is left of the spans once the sorted `frames` are taken out."""
    pieces = []
    for start, end in spans:
        inside = frames[bisect.bisect_left(frames, start) : bisect.bisect_left(frames, end)]
        pieces += [(a + 1, b) for a, b in pairwise([start - 1, *inside, end]) if b > a + 1]
    return pieces


def frames_of(period: tuple[float, float], seconds: Floats) -> Span:
    """The frames that begin within it. `seconds` holds every frame's time, then the video's end."""
    start, end = np.searchsorted(seconds[:-1], np.array(period) - ROUNDING_S).tolist()
    return start, end


def taken_whole(given: dict[str, Span], damaged: list[int]) -> tuple[list[Span], dict[Span, str]]:
    """The shots, and the clips with the given span that each belongs to."""
    clips = {span: key for key, span in reversed(given.items()) if without([span], damaged) == [span]}
    return sorted(clips), clips


def cut_up(
    given: dict[str, Span], shots: list[Span], seconds: Floats, lengths: Clips
) -> tuple[list[Span], dict[Span, str]]:
    """Likewise. A clip that two given spans both yield belongs to the shorter."""
    longest_first = sorted(given.items(), key=lambda item: item[1][0] - item[1][1])
    clips = {
        clip: key
        for key, span in longest_first
        for shot in _within(shots, span)
        for clip in clip_spans(shot, seconds, lengths)
    }
    return [shot for span in joined(given.values()) for shot in _within(shots, span)], clips


def _within(spans: list[Span], bounds: Span) -> list[Span]:
    cut = ((max(start, bounds[0]), min(end, bounds[1])) for start, end in spans)
    return [(start, end) for start, end in cut if start < end]


def clip_spans(shot: Span, seconds: Floats, lengths: Clips) -> list[Span]:
    """`seconds` holds every frame's time, then the video's end."""
    if lengths.frames:
        return fitted_spans(shot, seconds, lengths.frames, lengths.fps)
    start, end = shot
    duration = seconds[end] - seconds[start]
    pieces = 1
    if duration > lengths.max_seconds + ROUNDING_S:
        longest = max(lengths.max_seconds - duration / (end - start), lengths.min_seconds)  # Cuts move to a frame.
        pieces = max(round(duration / lengths.target_seconds), math.ceil(duration / longest))
        pieces = max(1, min(pieces, int((duration + ROUNDING_S) / lengths.min_seconds)))
    times = np.linspace(seconds[start], seconds[end], pieces + 1)
    cuts = np.rint(np.interp(times, seconds[start : end + 1], np.arange(start, end + 1))).astype(int).tolist()
    return [
        (a, b)
        for a, b in pairwise(cuts)
        if lengths.min_seconds - ROUNDING_S <= seconds[b] - seconds[a] <= lengths.max_seconds + ROUNDING_S
    ]
