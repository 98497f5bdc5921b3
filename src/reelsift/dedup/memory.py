"""Comparisons of two clips, remembered: experiments in one process propose mostly the same pairs."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reelsift.dedup.groups import Matcher
from reelsift.dedup.traces import Indices

MOST_CLIPS = 100_000
_numbers: dict[tuple[str, int], int] = {}
_known: dict[tuple[float, int, int], bool] = {}


def remembering(matcher: Matcher, clips: pd.DataFrame, min_likeness: float) -> Matcher:
    if len(clips) > MOST_CLIPS:
        return matcher
    traces = zip(clips["traces_file"].tolist(), clips["trace_offset"].tolist(), strict=True)
    numbers = np.array([_numbers.setdefault(trace, len(_numbers)) for trace in traces])

    def confirm(pairs: Indices) -> NDArray[np.bool_]:
        keys = [(min_likeness, first, second) for first, second in numbers[pairs].tolist()]
        if new := [place for place, key in enumerate(keys) if key not in _known]:
            _known.update(zip((keys[place] for place in new), matcher.confirm(pairs[new]).tolist(), strict=True))
        return np.array([_known[key] for key in keys], bool)

    return replace(matcher, confirm=confirm)
