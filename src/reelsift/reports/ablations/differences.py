"""How far any two experiments select the same footage, and clips on which they differ."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reelsift.records import Floats
from reelsift.reports.ablations.footage import HOLDS, covered, on_one_axis
from reelsift.reports.results import shuffled

MOST_EXAMPLES = 150


@dataclass(frozen=True)
class Differences:
    overlap: Floats  # [a, b]: the footage that both select, over the footage that either does.
    only: NDArray[np.int64]  # [a, b]: how many of a's clips b lacks.
    examples: pd.DataFrame  # With `selected_by` and `held_by`, a flag for each experiment.


def differences(selections: list[pd.DataFrame], videos: pd.Index) -> Differences:
    """A selection has `clip_id`, `video_id`, `start_frame`, `end_frame` and `duration_s`."""
    union = selections[0]
    for clips in selections[1:]:
        union = pd.concat([union, clips[~clips["clip_id"].isin(union["clip_id"])]])
    union = shuffled(union, "clip_id")
    spans, seconds, ids = on_one_axis(union, videos), union["duration_s"].to_numpy(float), pd.Index(union["clip_id"])
    rows_of = [ids.get_indexer(clips["clip_id"]) for clips in selections]

    count = len(selections)
    shared, only = np.zeros((count, count)), np.zeros((count, count), np.int64)
    selected, held = np.zeros((2, len(union), count), bool)
    for b, rows in enumerate(rows_of):
        share = covered(spans, spans[rows])
        selected[rows, b], held[:, b] = True, share >= HOLDS
        for a, own in enumerate(rows_of):
            shared[a, b], only[a, b] = share[own] @ seconds[own], np.count_nonzero(share[own] < HOLDS)
    either = shared.diagonal()[:, None] + shared.diagonal() - shared
    overlap = np.divide(shared, either, out=np.ones_like(shared), where=either > 0)

    # One clip of each pattern of disagreement, then a second of each, so that every pair gets examples.
    disputed = np.flatnonzero(~held.all(axis=1))
    patterns = pd.DataFrame(np.packbits(np.hstack([held[disputed], selected[disputed]]), axis=1))
    turn = patterns.groupby(list(patterns)).cumcount().to_numpy()
    rows = disputed[np.argsort(turn, kind="stable")[:MOST_EXAMPLES]]
    examples = union.take(rows).assign(selected_by=selected[rows].tolist(), held_by=held[rows].tolist())
    return Differences(overlap, only, examples)
