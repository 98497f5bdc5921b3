"""Accuracy against labels, weighted for how their sample was drawn."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reelsift.records import Floats
from reelsift.selection.decisions.decision import Decision

NAMES = ("precision", "recall", "f1", "miss_rate", "false_accept_rate")
DRAWS = 4000
JEFFREYS = 0.5
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Estimate:
    value: float  # NaN where it is not defined.
    low: float
    high: float


def labels_of(decisions: list[Decision]) -> tuple[pd.DataFrame, bool]:
    """The test set's labels and True or, where there are none, all the labels with equal weights and False."""
    judged = [decision for decision in decisions if decision.accepted is not None]
    drawn = [decision for decision in judged if decision.weight]
    rows = [
        (d.clip_id, d.video_id, *d.span, d.accepted, d.stratum if drawn else "", d.weight or 1.0)
        for d in drawn or judged
    ]
    columns = ["clip_id", "video_id", "start_frame", "end_frame", "is_good", "stratum", "weight"]
    return pd.DataFrame(rows, columns=columns).sort_values("clip_id", ignore_index=True), bool(drawn)


def accuracy(labels: pd.DataFrame, is_kept: Flags) -> dict[str, Estimate]:
    """With 95% intervals from each stratum's posterior. A bootstrap would claim certainty where it saw no error."""
    cells = 2 * is_kept + labels["is_good"].to_numpy(bool)
    weights, random = labels["weight"].to_numpy(float), np.random.default_rng(0)
    draws = np.zeros((4, DRAWS))
    for rows in labels.groupby("stratum").indices.values():
        counts = np.bincount(cells[rows], minlength=4)
        # What is unknown is the label: a stratum of which the machine keeps nothing has no kept clips to guess at.
        occurs = np.repeat(counts.reshape(2, 2).any(axis=1), 2)
        draws[occurs] += weights[rows].sum() * random.dirichlet(counts[occurs] + JEFFREYS, DRAWS).T
    values = _rates(np.bincount(cells, weights, minlength=4).astype(float))
    lows, highs = np.quantile(_rates(draws), [0.025, 0.975], axis=1)
    estimates = zip(values.tolist(), np.minimum(lows, values).tolist(), np.maximum(highs, values).tolist(), strict=True)
    return {name: Estimate(*estimate) for name, estimate in zip(NAMES, estimates, strict=True)}


def _rates(cells: Floats) -> Floats:
    bad_dropped, good_dropped, bad_kept, good_kept = cells
    with np.errstate(invalid="ignore"):
        return np.array(
            [
                good_kept / (good_kept + bad_kept),
                good_kept / (good_kept + good_dropped),
                2 * good_kept / (2 * good_kept + bad_kept + good_dropped),
                good_dropped / (good_kept + good_dropped),
                bad_kept / (bad_kept + bad_dropped),
            ]
        )
