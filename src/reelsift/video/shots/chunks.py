"""Working on many frames at once, which is fast, in bounded memory."""

from collections.abc import Callable

import numpy as np

from reelsift.records import Floats, Image
from reelsift.video.shots.tiny import Signals

CHUNK_FRAMES = 256


class Chunks:
    """`compute` turns frames and their times into a row for each, which depends on `reach` frames to either side."""

    def __init__(self, compute: Callable[[Image, Floats], Signals], reach: int) -> None:
        self._compute, self._reach = compute, reach
        self._frames: list[Image] = []
        self._times: list[float] = []
        self._rows: list[Signals] = []

    def add(self, frame: Image, seconds: float) -> None:
        self._frames.append(frame)
        self._times.append(seconds)
        if len(self._frames) == CHUNK_FRAMES:
            self._rows.append(self._new_rows()[: -self._reach])
            del self._frames[: -2 * self._reach], self._times[: -2 * self._reach]

    def finish(self) -> Signals:
        """One row for each frame added."""
        return np.concatenate([*self._rows, self._new_rows()])

    def _new_rows(self) -> Signals:
        context = self._reach if self._rows else 0
        return self._compute(np.stack(self._frames), np.array(self._times))[context:]
