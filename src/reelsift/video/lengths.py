"""Clips of just the length that a fixed frame count needs, so that what is judged is what is exported."""

from itertools import pairwise

import numpy as np

from reelsift.config.export import exact_rate
from reelsift.records import Floats, Span

ROUNDING = 0.02  # Of a frame.


def frames_in(duration_s: float, fps: float) -> int:
    """How many frames a stretch gives when it is resampled."""
    return int(duration_s * exact_rate(fps) + 0.5 + ROUNDING)


def fitted_spans(shot: Span, seconds: Floats, frames: int, fps: float | None) -> list[Span]:
    """As many pieces as fit, from the middle of the shot. Without `fps`, the source's own frames are counted."""
    start, end = shot

    def cuts_from(first: int) -> list[int]:
        if fps is None:
            return list(range(first, end + 1, frames))
        cuts, shortest = [first], (frames - 0.5) / float(exact_rate(fps))
        while (cut := int(np.searchsorted(seconds, seconds[cuts[-1]] + shortest - ROUNDING / 2 / fps))) <= end:
            cuts.append(cut)
        return cuts

    early = cuts_from(start)
    centred = cuts_from(start + (end - early[-1]) // 2)
    return list(pairwise(centred if len(centred) >= len(early) else early))
