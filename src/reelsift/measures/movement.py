"""How much changes and moves. Speeds are in percent of the picture's diagonal a second."""

import math

import numpy as np

from reelsift.measures.measure import Measure, each_clip
from reelsift.video.motion import PAIR_SECONDS
from reelsift.video.stored_clip import StoredClip

STEPS_PER_RUN = 4
COLUMNS = {"frame_difference": float, "motion_lk": float, "motion_farneback": float, "shake": float}


def _measure(clip: StoredClip) -> dict[str, float]:
    motion = clip.motion
    if not motion.gap_s:
        return dict.fromkeys(COLUMNS, math.nan)
    left, top, right, bottom = clip.box
    height, width = clip.stills[0].shape[:2]
    area = (right - left) * (bottom - top)
    diagonal = math.hypot((right - left) * width, (bottom - top) * height) / math.hypot(width, height)
    gaps, dense = np.array(motion.gap_s), np.array(motion.dense_flow, float)
    has_dense = ~np.isnan(dense)
    dense_speed = dense[has_dense].sum() / gaps[has_dense].sum() if has_dense.any() else math.nan
    return {
        "frame_difference": sum(motion.difference) / gaps.sum() * PAIR_SECONDS / area,
        "motion_lk": sum(motion.corner_flow) / gaps.sum() / diagonal,
        "motion_farneback": dense_speed / diagonal / area,
        "shake": undone_travel(np.array(motion.shift_x) + 1j * np.array(motion.shift_y)) / PAIR_SECONDS / diagonal,
    }


def undone_travel(shifts: "np.ndarray[tuple[int], np.dtype[np.complex128]]") -> float:
    """The part of a typical camera shift that the next ones take back. A pan, however fast or uneven, has none."""
    if len(shifts) < STEPS_PER_RUN:
        return 0.0
    runs = np.lib.stride_tricks.sliding_window_view(shifts, STEPS_PER_RUN)
    return float(np.median(np.abs(runs).mean(axis=1) - np.abs(runs.mean(axis=1))))


MEASURE = Measure(name="movement", stage="score", columns=COLUMNS, run=each_clip(_measure))
