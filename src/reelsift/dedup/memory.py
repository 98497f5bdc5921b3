"""Searches and comparisons, remembered: the experiments that share a job propose mostly the same pairs."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reelsift.dedup.groups import Matcher
from reelsift.dedup.neighbours import EXACT_UP_TO, Rows, near_pairs
from reelsift.dedup.traces import Indices

MOST_CLIPS = 100_000  # Beyond it, the memory would cost more than it saves.


@dataclass(frozen=True)
class ExactSearch:
    """What a search found, by the memory's own numbers for the clips."""

    clips: Indices
    pairs: Indices
    crowded: Indices

    def within(self, clips: Indices) -> tuple[Indices, Indices, Indices]:
        """The pairs and crowded clips that hold for a part of the clips, and the clips that have to search again."""
        is_left = np.isin(self.pairs, clips)
        # Only a crowded clip has unseen neighbours, which may take the place of one that has gone.
        again = np.intersect1d(self.pairs[is_left[:, 0] & ~is_left[:, 1], 0], self.crowded)
        pairs = self.pairs[is_left.all(axis=1) & ~np.isin(self.pairs[:, 0], again)]
        return pairs, np.setdiff1d(np.intersect1d(self.crowded, clips), again), again


class ComparisonMemory:
    """For matchers that have the same settings."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._known: dict[tuple[int, int], bool] = {}
        self._widest: dict[int, ExactSearch] = {}  # By the kind of vector.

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

        kinds = [rows for rows, _ in matcher.searches]

        place_of = np.zeros(len(self._numbers), np.intp)
        place_of[numbers] = np.arange(len(numbers))

        def search(rows: Rows, clips: Indices, min_cosine: float) -> tuple[Indices, Indices]:
            kind = kinds.index(rows)
            widest = self._widest.get(kind)
            if widest and np.isin(numbers[clips], widest.clips).all():
                pairs, crowded, again = (place_of[found] for found in widest.within(numbers[clips]))
                new_pairs, new_crowded = near_pairs(rows, clips, min_cosine, again)
                return np.vstack([pairs, new_pairs]), np.concatenate([crowded, new_crowded])
            pairs, crowded = near_pairs(rows, clips, min_cosine)
            if (len(widest.clips) if widest else 0) < len(clips) <= EXACT_UP_TO:
                self._widest[kind] = ExactSearch(numbers[clips], numbers[pairs], numbers[crowded])
            return pairs, crowded

        return replace(matcher, confirm=confirm, search=search)
