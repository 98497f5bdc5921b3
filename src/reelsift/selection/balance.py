"""Caps on how many clips of a kind are selected, and on their hours."""

from collections import Counter

import pandas as pd

from reelsift.config.content import Balance
from reelsift.selection.rules import GOES_ON, decide


def apply_balance(clips: pd.DataFrame, balance: Balance) -> None:
    """Takes the best clips first. One that a cap turns away uses up no room under another."""
    if not (balance.caps or balance.best_hours):
        return
    # What a person accepted comes first, since a missing value sorts last.
    order = [*clips.filter(["human_verdict"]), balance.best_by, "clip_id"]
    ranked = clips[clips["verdict"] == GOES_ON].sort_values(order, ascending=[c != balance.best_by for c in order])
    kinds = [pd.factorize(ranked[column], use_na_sentinel=False)[0].tolist() for column in balance.caps]
    taken: Counter[tuple[str, int]] = Counter()
    seconds_left, reasons = 3600 * (balance.best_hours or float("inf")), []
    for seconds, *own in zip(ranked["duration_s"].tolist(), *kinds, strict=True):
        groups = list(zip(balance.caps, own, strict=True))
        if full := [column for column, kind in groups if taken[column, kind] >= balance.caps[column]]:
            reasons.append(f"over balance.caps.{full[0]} ({balance.caps[full[0]]})")
        elif (seconds_left := seconds_left - seconds) < -1e-6:
            reasons.append(f"over balance.best_hours ({balance.best_hours:g})")
        else:
            reasons.append("")
            taken.update(groups)
    reason = pd.Series(reasons, index=ranked.index, dtype="str").reindex(clips.index, fill_value="")
    decide(clips, reason != "", "rejected", reason)
