"""For each threshold alone, the value that keeps the most good clips at a wanted precision."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from reelsift.config.settings import Settings
from reelsift.reports.ablations.metrics import Estimate, Flags, accuracy
from reelsift.reports.thresholds import Limit, endorsed, over_cap, within

FOLDS = 5
LEAST_LABELS = 30


@dataclass(frozen=True)
class Suggestion:
    limit: Limit  # As it is set now.
    value: float
    held_out: dict[str, Estimate]  # Of each fold's clips under the value that the other folds chose.


def suggestions(labelled: pd.DataFrame, limits: list[Limit], settings: Settings) -> list[Suggestion]:
    """`labelled` holds clips in random order with their labels. Those that hold up on unseen clips come first."""
    if len(labelled) < LEAST_LABELS:
        return []
    wanted, found = settings.evaluation.precision, []
    eligible = endorsed(labelled, settings) & ~over_cap(labelled, "candidates") & ~over_cap(labelled, "reviews")
    fold = labelled.groupby(["stratum", "is_good"]).cumcount().to_numpy() % FOLDS
    for limit in limits:
        otherwise_kept = (eligible & within(labelled, (other for other in limits if other != limit))).to_numpy()
        value, is_reached = _best_value(labelled[otherwise_kept], limit, wanted)
        is_kept = otherwise_kept & _passes(labelled, limit, value)
        if not is_reached or value is None or (is_kept == otherwise_kept & _passes(labelled, limit, limit.value)).all():
            continue
        for number in range(FOLDS):
            learnt, _ = _best_value(labelled[otherwise_kept & (fold != number)], limit, wanted)
            is_kept[fold == number] = (otherwise_kept & _passes(labelled, limit, learnt))[fold == number]
        found.append(Suggestion(limit, value, accuracy(labelled, is_kept)))

    def merit(suggestion: Suggestion) -> tuple[float, ...]:
        precision, recall = (np.nan_to_num(suggestion.held_out[name].value) for name in ("precision", "recall"))
        return min(precision, wanted), recall

    return sorted(found, key=merit, reverse=True)


def _passes(clips: pd.DataFrame, limit: Limit, value: float | None) -> Flags:
    return within(clips, [replace(limit, value=value)]).to_numpy()


def _best_value(clips: pd.DataFrame, limit: Limit, wanted: float) -> tuple[float | None, bool]:
    """And whether it reaches the wanted precision; if none does, the most precise."""
    sign = -1 if limit.side == "min" else 1  # So that the limit is an upper one.
    values = sign * clips[limit.column].to_numpy(float, na_value=np.nan)
    weights = clips["weight"].to_numpy(float)
    good, is_known = weights * clips["is_good"].to_numpy(bool), ~np.isnan(values)
    if not is_known.any():
        return limit.value, False
    steps, step_of = np.unique(values[is_known], return_inverse=True)
    good_kept, all_kept = (w[~is_known].sum() + np.bincount(step_of, w[is_known]).cumsum() for w in (good, weights))
    precision = good_kept / all_kept
    reaches = precision >= wanted - 1e-9
    best = int(np.argmax(np.where(reaches, good_kept, -1) if reaches.any() else precision))
    low, high = steps[best], steps[best + 1] if best + 1 < len(steps) else steps[best] + abs(steps[best]) / 10 + 1e-6
    # The shortest number near the middle of the gap.
    rounded = (float(f"{(low + high) / 2:.{digits}g}") for digits in range(2, 18))
    return sign * next((value for value in rounded if low <= value < high), float(low)) + 0.0, bool(reaches.any())
