"""Thins a video to about twelve steps a second and turns them into signals."""

import math
from array import array

import cv2
import numpy as np

from reelsift.records import Image
from reelsift.video.shots.chunks import Chunks
from reelsift.video.shots.signals import REACH, signals
from reelsift.video.shots.tiny import Signals

STEP_SECONDS = 0.06  # At least this long: every second frame at 24 to 30 fps.


class Steps:
    def __init__(self) -> None:
        self.changes = array("f")  # For every frame watched, how far it is from the one before.
        self.positions = array("q")  # For every step, which of those frames it is.
        self.times = array("d")
        self._latest: tuple[Image, float] | None = None
        self._chunks = Chunks(lambda frames, _, wanted: signals(frames, wanted), REACH)

    def watch(self, tiny: Image, seconds: float) -> None:
        self.changes.append(cv2.norm(tiny, self._latest[0], cv2.NORM_L1) / tiny.size if self._latest else 0)
        self._latest = tiny, seconds
        if not self.times or seconds - self.times[-1] >= STEP_SECONDS:
            self._take(tiny, seconds)

    def finish(self) -> Signals:
        """One row for each step."""
        if self._latest and self.positions[-1] != len(self.changes) - 1:
            self._take(*self._latest)
        # Within a step, a cut is one large change and fast motion several like ones.
        changes, starts = np.asarray(self.changes), np.append(0, np.asarray(self.positions)[:-1] + 1)
        gaps = np.diff(self.times, prepend=-STEP_SECONDS).clip(0.01, 1)
        within = [
            np.log(np.maximum.reduceat(changes, starts) + 0.5),
            np.log(np.minimum.reduceat(changes, starts) + 0.5),
        ]
        counts = np.diff(self.positions, prepend=-1)
        own = np.stack([*within, np.log(gaps) - math.log(STEP_SECONDS), counts > 1], axis=1, dtype=np.float32)
        return np.hstack([self._chunks.finish(), own])

    def _take(self, tiny: Image, seconds: float) -> None:
        self.positions.append(len(self.changes) - 1)
        self.times.append(seconds)
        self._chunks.add(tiny, seconds)
