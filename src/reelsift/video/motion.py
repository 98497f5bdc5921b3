"""Motion between nearby frames, sampled at a fixed rate so that it does not depend on the video's own."""

import math
from itertools import pairwise
from typing import IO

import cv2
import numpy as np

from reelsift.records import Floats, Image, Motion
from reelsift.video.isolation import report_progress
from reelsift.video.spool import Spool

PAIR_SECONDS = 1 / 6
WORKING_PIXELS = 128 * 72
BLACK = 12
NOISE_LEVELS = 2  # Grain and compression flicker this much in a still scene.
MIN_SIDE = 16
BACKGROUND_SPREAD = 0.2  # Corners that agree must span this share of the picture, or they are a subject's.


class MotionTracker(Spool):
    """It keeps small grey pictures, and compares only those that turn out to lie in a clip."""

    def __init__(self, scratch: IO[bytes], aspect: float, rotation: int = 0, mirrored: bool = False) -> None:
        super().__init__(scratch)
        self._turn, self._mirrored = (-1j) ** (rotation // 90), mirrored
        height = math.sqrt(WORKING_PIXELS / aspect)
        self._size = max(MIN_SIDE, round(height * aspect / 2) * 2), max(MIN_SIDE, round(height / 2) * 2)
        self._percent_per_pixel = 100 / math.hypot(*self._size)

    def watch(self, thumbnail: Image, seconds: float) -> Image | None:
        """Returns the small grey picture that it made, if it was time for one."""
        if self._times and seconds - self._times[-1] < 0.85 * PAIR_SECONDS:
            return None
        grey = cv2.resize(cv2.cvtColor(thumbnail, cv2.COLOR_BGR2GRAY), self._size, interpolation=cv2.INTER_AREA)
        current = np.asarray(cv2.GaussianBlur(grey, (3, 3), 0), np.uint8)
        self._write(current.tobytes(), seconds)
        return current

    def between(self, start_s: float, end_s: float) -> Motion:
        """The series of the pairs that lie wholly inside the span."""
        first, after = np.searchsorted(self._times, (start_s, end_s))
        pictures = (self._picture(index) for index in range(first, after))
        pairs = []
        for index, (earlier, later) in enumerate(pairwise(pictures), start=first):
            report_progress()
            dense = index % 2 == 0  # Dense flow costs as much as all the rest.
            pairs.append((self._times[index + 1] - self._times[index], *self._compare(earlier, later, dense)))
        return Motion(*np.array(pairs, np.float32).T.tolist())

    def _picture(self, index: int) -> Image:
        return np.frombuffer(self._read(index, index + 1), np.uint8).reshape(self._size[::-1])

    def _compare(self, before: Image, after: Image, dense: bool) -> tuple[float, ...]:
        area = before.size
        x, y, width, height = cv2.boundingRect(cv2.threshold(cv2.max(before, after), BLACK, 1, cv2.THRESH_BINARY)[1])
        if min(width, height) >= MIN_SIDE:
            before, after = before[y : y + height, x : x + width], after[y : y + height, x : x + width]
        changed = cv2.threshold(cv2.absdiff(before, after), NOISE_LEVELS, 0, cv2.THRESH_TOZERO)[1]
        difference = cv2.sumElems(changed)[0] / area
        if not difference:
            return 0, 0, 0 if dense else math.nan, 0, 0, 0, 0, 0
        corners, steps = _track_corners(before, after)
        corner_flow = float(np.hypot(steps[:, 0], steps[:, 1]).sum()) / max(len(steps), 1)
        shift_x, shift_y = np.sort(steps, axis=0)[len(steps) // 2].tolist() if len(steps) else (0, 0)
        dense_flow = _dense_flow(before, after) * before.size / area if dense else math.nan
        travel, zoom = _background(corners - np.array(before.shape[::-1], np.float32) / 2, steps, before.size)
        travel = (travel.conjugate() if self._mirrored else travel) * self._turn
        lengths = corner_flow, dense_flow, shift_x, shift_y, travel.real, travel.imag
        return difference, *(length * self._percent_per_pixel for length in lengths), zoom


def _track_corners(before: Image, after: Image) -> tuple[Floats, Floats]:
    """Lucas-Kanade on fresh corners: where they are, and how they travel."""
    corners = cv2.goodFeaturesToTrack(before, maxCorners=32, qualityLevel=0.02, minDistance=7)
    if corners is None:
        return np.empty((0, 2)), np.empty((0, 2))
    moved, found, _ = cv2.calcOpticalFlowPyrLK(
        before, after, corners, corners.copy(), winSize=(9, 9), maxLevel=3, criteria=(3, 8, 0.03)
    )
    kept = found.ravel() == 1
    return corners.reshape(-1, 2)[kept], (moved - corners).reshape(-1, 2)[kept]


def _background(corners: Floats, steps: Floats, area: int) -> tuple[complex, float]:
    """The travel and growth on which most corners agree. `corners` count from the picture's centre."""
    if len(corners) < 6:
        return 0, 0
    fit, agree = cv2.estimateAffinePartial2D(corners, corners + steps, method=cv2.LMEDS, maxIters=32, refineIters=3)
    if fit is None or not agree.any() or np.ptp(corners[agree.ravel() == 1], axis=0).prod() < BACKGROUND_SPREAD * area:
        return 0, 0
    return complex(*fit[:, 2]), 100 * (math.hypot(*fit[:, 0]) - 1)


def _dense_flow(before: Image, after: Image) -> float:
    """Mean Farneback flow in pixels, computed at half size."""
    first, second = (cv2.resize(grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA) for grey in (before, after))
    flow = cv2.calcOpticalFlowFarneback(first, second, np.empty((*first.shape, 2), np.float32), 0.5, 1, 9, 2, 5, 1.1, 0)
    return 2 * cv2.mean(cv2.magnitude(flow[..., 0], flow[..., 1]))[0]
