"""Pictures taken all along a video and kept on disk, because where its clips lie is known only at the end."""

from array import array
from typing import IO

import cv2
import numpy as np

from reelsift.records import STILLS_PER_CLIP, STRIP_MOST_STEPS, STRIP_SIDE, STRIP_STEP_S, Image

STRIP_BLUR_S = 0.17


class Spool:
    def __init__(self, scratch: IO[bytes]) -> None:
        self._scratch = scratch
        self._times = array("d")
        self._offsets = array("q", [0])

    def _write(self, data: bytes, seconds: float) -> None:
        self._times.append(seconds)
        self._offsets.append(self._offsets[-1] + self._scratch.write(data))

    def _read(self, first: int, after: int) -> bytes:
        self._scratch.seek(self._offsets[first])
        return self._scratch.read(self._offsets[after] - self._offsets[first])


class StillSpool(Spool):
    def __init__(self, scratch: IO[bytes], shortest_clip_s: float) -> None:
        super().__init__(scratch)
        self._interval = min(shortest_clip_s, 2) / STILLS_PER_CLIP
        self._due = 0.0

    def wants(self, seconds: float) -> bool:
        return seconds >= self._due

    def add(self, jpeg: bytes, seconds: float) -> None:
        self._due = ((seconds + 0.002) // self._interval + 1) * self._interval - 0.001
        self._write(jpeg, seconds)

    def between(self, start_s: float, end_s: float) -> list[bytes]:
        """Six stills spread evenly over the span, some repeated if it holds fewer; none if it holds none."""
        first, after = np.searchsorted(self._times, (start_s, end_s))
        if first == after:
            return []
        indices = np.linspace(first, after - 1, STILLS_PER_CLIP).round().astype(int)
        return [self._read(index, index + 1) for index in indices]


class StripSpool(Spool):
    """A clip as a tiny film, from which de-duplication learns what happens in it and when."""

    def add(self, grey: Image, seconds: float) -> None:
        self._write(cv2.resize(grey, (STRIP_SIDE, STRIP_SIDE)).tobytes(), seconds)

    def between(self, start_s: float, end_s: float) -> Image:
        """Square frames at even steps, each a blend over time so that it matters little when they were taken."""
        end_s = min(end_s, start_s + STRIP_MOST_STEPS * STRIP_STEP_S)
        first, after = np.searchsorted(self._times, (start_s, end_s))
        first = min(first, after - 1)
        samples = np.frombuffer(self._read(first, after), np.uint8).reshape(after - first, -1).astype(np.float32)
        steps = start_s + (np.arange(max(1, round((end_s - start_s) / STRIP_STEP_S))) + 0.5) * STRIP_STEP_S
        distance = ((steps[:, None] - np.array(self._times[first:after])) / STRIP_BLUR_S) ** 2 / 2
        weights = np.exp(-np.minimum(distance - distance.min(axis=1, keepdims=True), 30), dtype=np.float32)
        blended = weights / weights.sum(axis=1, keepdims=True) @ samples
        return np.rint(blended).astype(np.uint8).reshape(-1, STRIP_SIDE, STRIP_SIDE)
