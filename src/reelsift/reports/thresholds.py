"""Every threshold as a limit on one column, which is how sliders and suggestions try other values."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from reelsift.config.section import Bound
from reelsift.config.settings import Settings
from reelsift.records import BOX_COLUMNS
from reelsift.selection.bounds import REVIEW_COLUMNS
from reelsift.selection.rules import OUTRIGHT

NOT_MEASURES = {"start_frame", "end_frame", "start_s", "end_s", *BOX_COLUMNS, "cluster"}
Side = Literal["min", "max"]
SIDES: tuple[Side, Side] = ("min", "max")


@dataclass(frozen=True)
class Limit:
    path: tuple[str, ...]  # Of its key in the configuration.
    column: str
    side: Side
    value: float | None

    @property
    def follows_review(self) -> bool:
        return self.column in REVIEW_COLUMNS


def measure_columns(clips: pd.DataFrame, settings: Settings) -> list[str]:
    numeric = (name for name in clips.select_dtypes("number") if name not in NOT_MEASURES and clips[name].notna().any())
    return list(dict.fromkeys(["rule_score", *numeric, *(name for name in settings.score.bounds if name in clips)]))


def limits(clips: pd.DataFrame, settings: Settings) -> list[Limit]:
    """Those that are set, and an unset one for each other side of a measure."""
    score, review = settings.score, settings.review
    found = [Limit(("score", "min_score"), "rule_score", "min", score.min_score)]
    for name, column, beyond in OUTRIGHT:
        side: Side = "min" if beyond == "below" else "max"
        found.append(Limit(("score", "reject", name), column, side, getattr(score.reject, name)))
    if review.backend != "none":
        found.append(Limit(("review", "min_score"), "review_score", "min", review.min_score))
        found.append(Limit(("review", "min_confidence"), "review_confidence", "min", review.min_confidence))
    named = {(limit.column, limit.side) for limit in found}
    for column in measure_columns(clips, settings):
        for side in SIDES:
            value = getattr(score.bounds.get(column, Bound()), side)
            if value is not None or (column, side) not in named:
                found.append(Limit(("score", "bounds", column, side), column, side, value))
    return found


def within(clips: pd.DataFrame, limits: Iterable[Limit]) -> pd.Series:
    """What was not measured breaks no limit."""
    inside = pd.Series(True, clips.index)
    for limit in limits:
        if limit.value is not None:
            values = clips[limit.column].astype(float)
            inside &= ~(values < limit.value if limit.side == "min" else values > limit.value)
    return inside


def over_cap(clips: pd.DataFrame, cap: str) -> pd.Series:
    return clips["machine_reason"].str.startswith(f"over caps.{cap} ")


def endorsed(clips: pd.DataFrame, settings: Settings) -> pd.Series:
    """Whether the reviewer said yes, whatever the limits on its score and confidence."""
    return clips["review_accepted"].fillna(False).astype(bool) | (settings.review.backend == "none")
