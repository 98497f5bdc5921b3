"""The verdict that follows from an optional measure's answers."""

import pandas as pd

from reelsift.config.settings import Settings
from reelsift.measures.measure import Measure
from reelsift.models.request import REFUSED
from reelsift.selection.rules import GOES_ON, NO_ANSWER, apply_bounds, apply_keep, ask_for_missing_values, decide

COLUMN_TYPES = {str: "str", float: "float64", int: "Int64", bool: "boolean"}


def key_column(measure: Measure) -> str:
    return f"key of {measure.name}"


def keys_wanted(clips: pd.DataFrame, measure: Measure, settings: Settings) -> pd.Series:
    """Null for the clips that this experiment does not ask about."""
    keys = measure.keys(clips).astype("str")
    takes_all = settings.content.measure_rejected and measure.stage == "measure"
    return keys if takes_all else keys.where(clips["verdict"] == GOES_ON)


def apply_measure(
    clips: pd.DataFrame, measure: Measure, answers: pd.DataFrame, settings: Settings, has_run: bool = True
) -> pd.DataFrame:
    """`answers` is indexed by key. Until the measure `has_run`, a clip without an answer goes on."""
    keys = keys_wanted(clips, measure, settings)
    found = answers.reindex(keys).set_axis(clips.index)
    columns = {name: found[name].astype(COLUMN_TYPES[kind]) for name, kind in measure.columns.items()}
    clips = clips.assign(**columns, **{key_column(measure): keys})
    unreadable = found["unreadable"].astype("str")
    decide(clips, unreadable.str.startswith(REFUSED), "review", unreadable + f" (asked for {measure.name})")
    decide(clips, unreadable.notna(), "review", f"unreadable {measure.name}: " + unreadable)
    if has_run:
        is_missing = keys.notna() & (answers.index.get_indexer(keys) < 0)
        decide(clips, is_missing, "review", f"{NO_ANSWER}: the next run asks for {measure.name} again")
        ask_for_missing_values(clips, settings, columns)
    apply_bounds(clips, settings, [name for name in columns if name in settings.score.bounds])
    apply_keep(clips, settings, columns)
    return clips
