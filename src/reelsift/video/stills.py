"""Stills taken all along a video and kept on disk, because where its clips lie is known only at the end."""

from array import array
from typing import IO

import numpy as np

from reelsift.records import STILLS_PER_CLIP


class StillSpool:
    def __init__(self, scratch: IO[bytes], shortest_clip_s: float) -> None:
        self._scratch = scratch
        self._interval = min(shortest_clip_s, 2) / STILLS_PER_CLIP
        self._due = 0.0
        self._times = array("d")
        self._offsets = array("q", [0])

    def wants(self, seconds: float) -> bool:
        return seconds >= self._due

    def add(self, jpeg: bytes, seconds: float) -> None:
        self._due = ((seconds + 0.002) // self._interval + 1) * self._interval - 0.001
        self._times.append(seconds)
        self._offsets.append(self._offsets[-1] + self._scratch.write(jpeg))

    def between(self, start_s: float, end_s: float) -> list[bytes]:
        """Six stills spread evenly over the span, some repeated if it holds fewer; none if it holds none."""
        first, after = np.searchsorted(self._times, (start_s, end_s))
        if first == after:
            return []
        return [self._read(round(index)) for index in np.linspace(first, after - 1, STILLS_PER_CLIP)]

    def _read(self, index: int) -> bytes:
        self._scratch.seek(self._offsets[index])
        return self._scratch.read(self._offsets[index + 1] - self._offsets[index])
