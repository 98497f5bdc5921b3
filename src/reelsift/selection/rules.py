"""The verdict of the rules: outright rejections, bounds, the rule score and the caps."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from reelsift.config.settings import Settings
from reelsift.measures.registry import columns_of
from reelsift.selection.bounds import REVIEW_COLUMNS

GOES_ON = "selected"  # Until a later stage says otherwise.
NO_ANSWER = "no answer"
OUTRIGHT = [
    ("dark", "brightness", "below"), ("blown_out", "brightness", "above"), ("blank", "contrast", "below"),
    ("blurred", "sharpness", "below"), ("static", "frame_difference", "below"), ("shaking", "shake", "above"),
]  # fmt: skip


def apply_rules(clips: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    """Adds `rule_score`, `verdict` and `reason`. Clips come in order of time within each video."""
    clips = clips.assign(rule_score=rule_score(clips, settings), verdict=GOES_ON, reason="")
    if cap := settings.caps.candidates:
        decide(clips, ~_spread_over_video(clips, cap, settings), "rejected", f"over caps.candidates ({cap})")
    for name, column, side in OUTRIGHT:
        _reject_beyond(clips, column, side, getattr(settings.score.reject, name), name.replace("_", " "))
    ask_for_missing_values(clips, settings, settings.rule_columns)
    later = [*REVIEW_COLUMNS, *columns_of(settings)]
    apply_bounds(clips, settings, [column for column in settings.score.bounds if column not in later])
    apply_keep(clips, settings, [column for column in settings.content.keep if column not in later])
    _reject_beyond(clips, "rule_score", "below", settings.score.min_score, "low score")
    return clips


def cap_reviews(clips: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    """After the optional measures, so that a clip which they reject takes up no place."""
    if cap := settings.caps.reviews:
        decide(clips, beyond_cap(clips, ["rule_score"], cap), "rejected", f"over caps.reviews ({cap})")
    return clips


def rule_score(clips: pd.DataFrame, settings: Settings) -> pd.Series:
    lengths = settings.clips
    farthest = max(lengths.max_seconds - lengths.target_seconds, lengths.target_seconds - lengths.min_seconds, 1)
    parts = {
        "brightness": np.interp(clips["brightness"], [10, 70, 180, 245], [0, 1, 1, 0]),
        "sharpness": np.interp(np.log1p(clips["sharpness"]), np.log1p([8, 1200]), [0, 1]),
        "motion": np.interp(np.log1p(clips["frame_difference"].fillna(0)), np.log1p([0, 3]), [0, 1]),
        "information": np.interp(clips["contrast"], [5, 50], [0, 1]),
        "length": (1 - (clips["duration_s"] - lengths.target_seconds).abs() / farthest).clip(0, 1),
    }
    weights = settings.score.weights.model_dump()
    weighted = pd.DataFrame(parts) @ pd.Series(weights)
    return (100 * weighted / sum(weights.values())).round(1)


def decide(clips: pd.DataFrame, which: pd.Series, verdict: str, reason: str | pd.Series) -> None:
    """Gives the verdict to those of `which` that still go on: the first reason stands, and so does a person's."""
    which = which & (clips["verdict"] == GOES_ON)
    if "human_verdict" in clips:
        which &= clips["human_verdict"].isna()
    clips["verdict"] = clips["verdict"].mask(which, verdict)
    clips["reason"] = clips["reason"].mask(which, reason)


def causes(reasons: pd.Series) -> dict[str, int]:
    """Counted by what stands before the colon."""
    return {
        str(cause): int(count)
        for cause, count in reasons.str.replace(r"(?s):.*", "", regex=True).value_counts().items()
    }


def apply_bounds(clips: pd.DataFrame, settings: Settings, columns: Iterable[str]) -> None:
    for column in columns:
        bound = settings.score.bounds[column]
        _reject_beyond(clips, column, "below", bound.min, "out of bounds")
        _reject_beyond(clips, column, "above", bound.max, "out of bounds")


def ask_for_missing_values(clips: pd.DataFrame, settings: Settings, columns: Iterable[str]) -> None:
    """A clip that lacks a value on which a filter depends goes to a person."""
    for column in (name for name in columns if name in settings.score.bounds or name in settings.content.keep):
        decide(clips, clips[column].isna(), "review", f"not measured: nothing to take {column} from")


def apply_keep(clips: pd.DataFrame, settings: Settings, columns: Iterable[str]) -> None:
    for column in (column for column in columns if column in settings.content.keep):
        values, kept = clips[column], [value.strip().lower() for value in settings.content.keep[column]]
        decide(clips, values.notna() & ~values.str.lower().isin(kept), "rejected", f"not kept: {column} is " + values)


def beyond_cap(clips: pd.DataFrame, best_by: list[str], cap: int) -> pd.Series:
    ranked = clips[clips["verdict"] == GOES_ON].sort_values(best_by, ascending=False, kind="stable")
    return (ranked.groupby("video_id").cumcount() >= cap).reindex(clips.index, fill_value=False)


def _reject_beyond(clips: pd.DataFrame, column: str, side: str, limit: float | None, label: str) -> None:
    if limit is not None:
        numbers = clips[column].astype("Int64") if clips[column].dtype == "boolean" else clips[column]
        beyond = (numbers < limit if side == "below" else numbers > limit).fillna(False).astype(bool)
        if not beyond.any():
            return
        values = numbers[beyond].round(3 if abs(limit) < 1 else 2).astype("str")
        decide(clips, beyond, "rejected", f"{label}: {column} " + values + f" is {side} {limit:g}")


def _spread_over_video(clips: pd.DataFrame, cap: int, settings: Settings) -> pd.Series:
    """Divides each video's candidates into `cap` runs, and marks in each the one nearest the target length."""
    by_video = clips.groupby("video_id")["start_s"]
    run = by_video.cumcount() * cap // by_video.transform("size")
    misfit = (clips["duration_s"] - settings.clips.target_seconds).abs().round(1)
    return misfit.groupby([clips["video_id"], run]).rank(method="first") == 1
