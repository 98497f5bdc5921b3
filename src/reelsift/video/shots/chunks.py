"""Working on many frames at once, which is fast, in bounded memory."""

from collections.abc import Callable

import numpy as np

from reelsift.records import Floats, Image
from reelsift.video.shots.tiny import Signals

CHUNK_FRAMES = 256


class Chunks:
    """`compute` is given frames, their times and a slice of them, and returns a row for each frame in the slice.

    Except at the video's ends, `reach` more frames lie to either side of it.
    """

    def __init__(self, compute: Callable[[Image, Floats, slice], Signals], reach: int) -> None:
        self._compute, self._reach = compute, reach
        self._frames: list[Image] = []
        self._times: list[float] = []
        self._rows: list[Signals] = []

    def add(self, frame: Image, seconds: float) -> None:
        self._frames.append(frame)
        self._times.append(seconds)
        if len(self._frames) == CHUNK_FRAMES:
            self._rows.append(self._rows_before(CHUNK_FRAMES - self._reach))
            del self._frames[: -2 * self._reach], self._times[: -2 * self._reach]

    def finish(self) -> Signals:
        """One row for each frame added."""
        return np.concatenate([*self._rows, self._rows_before(len(self._frames))])

    def _rows_before(self, end: int) -> Signals:
        start = self._reach if self._rows else 0
        return self._compute(np.stack(self._frames), np.array(self._times), slice(start, end))
