"""The part of the frame in which the video plays.

Bars, banners and the surround of a boxed picture are the same in every shot, and would make all shots look alike.
"""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from reelsift.records import Floats, Image, Span
from reelsift.video.shots.tiny import BLACK, TINY_SIZE, runs

SMALLEST = 16, 12
LIVELY_QUANTILE = 0.88
FIXED_SHARE = 0.3  # Of the range of the lively pixels. Above 0 for noise, and for banners that let the picture through.
LEAST_RANGE = 20
FILLED = 0.85
STRAIGHT_EDGE = 0.55


def window_only(frames: Image) -> Image:
    """Tiny BGR frames, with the window enlarged to fill each."""
    for x, y, width, height in _possible_windows(frames):
        if (width, height) != TINY_SIZE and width >= SMALLEST[0] and height >= SMALLEST[1]:
            return np.stack([cv2.resize(frame[y : y + height, x : x + width], TINY_SIZE) for frame in frames])
    return frames


def _possible_windows(frames: Image) -> Iterator[Sequence[int]]:
    """Each as left, top, width and height."""
    brightest = frames.max(axis=0)
    yield from _changing_box(brightest - frames.min(axis=0))
    # A surround that drifts changes as much in the end, but never at once.
    yield from _changing_box(
        (np.maximum(frames[1:], frames[:-1]) - np.minimum(frames[1:], frames[:-1])).max(axis=0, initial=0)
    )
    yield cv2.boundingRect((brightest.max(axis=2) > BLACK).astype(np.uint8))


def _changing_box(colour_ranges: Image) -> Iterator[Sequence[int]]:
    """A transition changes a whole rectangle. A subject that moves before a fixed camera does not, and yields none."""
    ranges = colour_ranges.max(axis=2)
    lively = np.quantile(ranges, LIVELY_QUANTILE)
    if lively < LEAST_RANGE:
        return
    changes = ranges > FIXED_SHARE * lively
    top, bottom = _widest(changes.mean(axis=1))
    left, right = _widest(changes[top:bottom].mean(axis=0))
    top, bottom = _widest(changes[:, left:right].mean(axis=1))
    if changes[top:bottom, left:right].mean() >= FILLED:
        yield left, top, right - left, bottom - top


def _widest(shares: Floats) -> Span:
    """The longest run of lines in which many pixels change. An end that is no straight edge moves to the border."""
    shares = shares / max(shares.max(), 0.01)
    start, end = max(runs(shares >= 0.4), key=lambda run: run[1] - run[0], default=(0, len(shares)))
    # The line at an edge is part window, so those next to it are compared.
    if start and shares[start : start + 2].max() - shares[max(start - 2, 0) : start].min() < STRAIGHT_EDGE:
        start = 0
    if end < len(shares) and shares[max(end - 2, 0) : end].max() - shares[end : end + 2].min() < STRAIGHT_EDGE:
        end = len(shares)
    return start, end
