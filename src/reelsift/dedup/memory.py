"""Comparisons of two clips, remembered: the experiments that share a job propose mostly the same pairs."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reelsift.dedup.groups import Matcher
from reelsift.dedup.traces import Indices

MOST_CLIPS = 100_000  # Beyond it, the memory would cost more than it saves.


class ComparisonMemory:
    """For matchers that have the same settings."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._known: dict[tuple[int, int], bool] = {}

    def around(self, matcher: Matcher, clip_ids: pd.Series) -> Matcher:
        if len(clip_ids) > MOST_CLIPS:
            return matcher
        numbers = np.array([self._numbers.setdefault(clip_id, len(self._numbers)) for clip_id in clip_ids.tolist()])

        def confirm(pairs: Indices) -> NDArray[np.bool_]:
            keys = [(first, second) for first, second in numbers[pairs].tolist()]
            if new := [place for place, key in enumerate(keys) if key not in self._known]:
                verdicts = matcher.confirm(pairs[new]).tolist()
                self._known.update(zip((keys[place] for place in new), verdicts, strict=True))
            return np.array([self._known[key] for key in keys], bool)

        return replace(matcher, confirm=confirm)
