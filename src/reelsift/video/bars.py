"""Black bars around the picture."""

import cv2
import numpy as np
from numpy.typing import NDArray

from reelsift.records import Image

Box = tuple[float, float, float, float]  # Left, top, right, bottom, as shares of the frame.

BLACK = 14
WIDEST_BAR = 0.42


def picture_box(stills: list[Image]) -> Box:
    """The part of the frame that is not bars in any of a clip's BGR stills."""
    brightest = cv2.cvtColor(np.maximum.reduce(stills), cv2.COLOR_BGR2GRAY)
    lit = brightest > BLACK
    height, width = lit.shape
    top, bottom = _bars(lit.mean(axis=1) / max(lit.any(axis=0).mean(), 0.01))
    left, right = _bars(lit[top : height - bottom].mean(axis=0))
    return left / width, top / height, 1 - right / width, 1 - bottom / height


def crop(still: Image, box: Box) -> Image:
    height, width = still.shape[:2]
    left, top, right, bottom = box
    return still[round(top * height) : round(bottom * height), round(left * width) : round(right * width)]


def _bars(lit_share: NDArray[np.float64]) -> tuple[int, int]:
    """The bars at both ends of a profile that gives each line's share of lit pixels."""
    ends = lit_share, lit_share[::-1]
    own = [_bar(profile) for profile in ends]
    widest = max(own)
    # Bars come in equal pairs, so one that holds subtitles or borders on a shadow is known by its twin.
    first, last = (
        widest if widest and profile[: widest - 1].mean() < 0.2 and profile[: widest - 1].max() < 0.8 else bar
        for profile, bar in zip(ends, own, strict=True)
    )
    return first, last


def _bar(lit_share: NDArray[np.float64]) -> int:
    """Black lines up to a straight edge: a night sky or a title card has none."""
    black = int(np.argmax(lit_share > 0.25))
    if not 2 <= black <= WIDEST_BAR * len(lit_share) or lit_share[black : black + 3].max() < 0.6:
        return 0
    return black + 1 if lit_share[: black - 1].mean() < 0.15 else 0  # The edge's own line is half bar.
