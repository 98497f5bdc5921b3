"""Which source frames a clip's file shows, and when."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from reelsift.config.export import Cutting, exact_rate
from reelsift.export.cutting.index import Index, Numbers
from reelsift.export.records import LeftOut, Order
from reelsift.records import Floats, Span
from reelsift.video.lengths import ROUNDING, frames_in
from reelsift.video.periods import ROUNDING_S

FINE_TICK = Fraction(1, 90000)


@dataclass(frozen=True)
class Window:
    span: Span  # Of the source.
    picks: Numbers  # For each frame of the file, the source frame that it shows, counted from the span's start.
    ticks: Numbers  # Each one's time, then the last one's end.
    tick: Fraction

    @property
    def duration_s(self) -> float:
        return float(int(self.ticks[-1]) * self.tick)


def window_of(order: Order, index: Index, cutting: Cutting) -> Window:
    """From the clip's first frame on."""
    start, end = _inner_keys(order, index) if cutting.codec == "copy" else (order.start_frame, order.end_frame)
    times = index.seconds[start : end + 1] - index.seconds[start]
    count = _count(frames_in(times[-1], cutting.fps) if cutting.fps else end - start, cutting)
    if cutting.fps:
        tick = 1 / exact_rate(cutting.fps)
        # The nearest frame, but never one that is still far off because the picture stands.
        lead = min(float(np.median(np.diff(times))), float(tick)) * (0.5 - ROUNDING)
        picks = np.searchsorted(times[:-1], np.arange(count) * float(tick) + lead, "right") - 1
        reach = int(np.abs(times - count * float(tick)).argmin())
        return Window((start, start + max(reach, int(picks[-1]) + 1)), picks, np.arange(count + 1), tick)
    picks, times = np.arange(count), times[: count + 1]
    if rate := _steady_rate(times):
        return Window((start, start + count), picks, np.arange(count + 1), 1 / rate)
    return Window((start, start + count), picks, np.rint(times / float(FINE_TICK)).astype(np.int64), FINE_TICK)


def _count(available: int, cutting: Cutting) -> int:
    step, offset = cutting.frame_form
    if available < step + offset:
        rate = f" at {cutting.fps:g} fps" if cutting.fps else ""
        raise LeftOut(f"too short: it has {available} frames{rate}, and {step + offset} are needed")
    return available - (available - offset) % step if step else offset


def _steady_rate(times: Floats) -> Fraction | None:
    """The usual rate that the times were rounded from, if there is one."""
    fps = (len(times) - 1) / times[-1]

    def misfit(rate: Fraction) -> float:
        return float(np.abs(times - np.arange(len(times)) / float(rate)).max())

    usual = min(Fraction(max(1, round(fps))), Fraction(max(1, round(fps * 1.001)) * 1000, 1001), key=misfit)
    return next(
        (rate for rate in (usual, Fraction(fps).limit_denominator(1001)) if rate and misfit(rate) < ROUNDING_S), None
    )


def _inner_keys(order: Order, index: Index) -> Span:
    if index.mode:
        raise LeftOut("cannot be copied: its video is damaged or oddly timed; choose another export.codec")
    keys = np.append(np.searchsorted(index.pts, index.key_pts[index.key_pts >= index.pts[0]]), len(index.pts))
    inside = keys[(keys >= order.start_frame) & (keys <= order.end_frame)]
    if len(inside) < 2 or inside[0] == inside[-1]:
        raise LeftOut("too short: it holds no whole stretch from one key frame to the next")
    return int(inside[0]), int(inside[-1])
