"""How much changes and moves. Speeds are in percent of the picture's diagonal a second."""

import math

import numpy as np

from reelsift.measures.view import ClipView, Measure
from reelsift.video.motion import PAIR_SECONDS

STEPS_PER_RUN = 4


def _compute(clip: ClipView) -> tuple[float, float, float, float]:
    motion = clip.motion
    if not motion.gap_s:
        return math.nan, math.nan, math.nan, math.nan
    left, top, right, bottom = clip.box
    height, width = clip.stills[0].shape[:2]
    area = (right - left) * (bottom - top)
    diagonal = math.hypot((right - left) * width, (bottom - top) * height) / math.hypot(width, height)
    gaps, dense = np.array(motion.gap_s), np.array(motion.dense_flow, float)
    has_dense = ~np.isnan(dense)
    return (
        sum(motion.difference) / gaps.sum() * PAIR_SECONDS / area,
        sum(motion.corner_flow) / gaps.sum() / diagonal,
        dense[has_dense].sum() / gaps[has_dense].sum() / diagonal / area if has_dense.any() else math.nan,
        undone_travel(np.array(motion.shift_x) + 1j * np.array(motion.shift_y)) / PAIR_SECONDS / diagonal,
    )


def undone_travel(shifts: "np.ndarray[tuple[int], np.dtype[np.complex128]]") -> float:
    """The part of a typical camera shift that the next ones take back. A pan, however fast or uneven, has none."""
    if len(shifts) < STEPS_PER_RUN:
        return 0.0
    runs = np.lib.stride_tricks.sliding_window_view(shifts, STEPS_PER_RUN)
    return float(np.median(np.abs(runs).mean(axis=1) - np.abs(runs.mean(axis=1))))


MEASURE = Measure({"frame_difference": float, "motion_lk": float, "motion_farneback": float, "shake": float}, _compute)
