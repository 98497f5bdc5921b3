"""The tiny frames that the detector works on, and the optical flow between them."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from reelsift.records import Image, Span

Signals = NDArray[np.float32]

TINY_SIZE = (64, 36)
BLACK = 14
GRID = np.dstack(np.meshgrid(*map(np.arange, TINY_SIZE))).astype(np.float32)


def halved(picture: NDArray[Any]) -> NDArray[Any]:
    return cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def quartered(picture: NDArray[Any]) -> NDArray[Any]:
    """Two halvings take a fast path in OpenCV that one quartering does not."""
    return halved(halved(picture))


def evened(grey: NDArray[Any], mean: float, deviation: float) -> Image:
    """At a standard exposure, so that a dark scene counts for as much as a bright one."""
    gain = 50 / (deviation + 4)
    return np.asarray(cv2.addWeighted(grey, gain, grey, 0, 128 - gain * mean, dtype=cv2.CV_8U), np.uint8)


def log_level(values: Signals) -> Signals:
    """A logarithm in which differences below half a grey level hardly count."""
    return np.log(np.maximum(values, 0) + 0.5)


def runs(mask: NDArray[np.bool_]) -> list[Span]:
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


class Aligner:
    """Moves one tiny grey frame onto another. Finding the flow at half size takes a third of the time."""

    def __init__(self, at_half_size: bool) -> None:
        self._finder = cv2.DISOpticalFlow.create(cv2.DISOpticalFlow_PRESET_ULTRAFAST)
        self._finder.setFinestScale(int(at_half_size))
        self._finder.setPatchStride(4 if at_half_size else 7)
        self._finder.setGradientDescentIterations(6)

    def align(self, before: Image, after: Image) -> tuple[Image, Signals]:
        """`before` in the layout of `after`, and the flow that leads from each pixel back to it."""
        flow = self._finder.calc(after, before, None)  # type: ignore[call-overload]
        moved = cv2.remap(before, GRID + flow, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return np.asarray(moved, np.uint8), flow
