"""Each measure's histogram and examples, and the numbers on which the sliders work."""

import base64
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from reelsift.reports.results import Results
from reelsift.reports.thresholds import endorsed, measure_columns, over_cap
from reelsift.reports.thumbnails import Gallery

MOST_CLIPS, MOST_VALUES = 20_000, 400_000
MOST_CARDS = 240
ACROSS, BESIDE = 8, 4


def content(results: Results, gallery: Gallery) -> dict[str, Any]:
    settings, limits = results.settings, results.limits
    in_use = [limit.column for limit in limits if limit.value is not None]
    columns = list(dict.fromkeys([*in_use, *measure_columns(results.clips, settings)]))
    sample = results.clips.head(min(MOST_CLIPS, MOST_VALUES // len(columns)))
    values = {name: sample[name].to_numpy(float, na_value=np.nan) for name in columns}

    picks: list[int] = []
    for limit in limits:
        if limit.value is not None:
            order = _ascending(values[limit.column])
            edge = int(
                np.searchsorted(values[limit.column][order], limit.value, "left" if limit.side == "min" else "right")
            )
            picks += order[max(0, edge - BESIDE) : edge + BESIDE].tolist()
    for name in columns:
        if len(order := _ascending(values[name])):
            picks += order[np.linspace(0, len(order) - 1, ACROSS).round().astype(int)].tolist()
    rows = list(dict.fromkeys(picks))[:MOST_CARDS]
    return {
        "sampled": len(sample),
        "cards": zip(rows, gallery.cards(sample.take(rows)), strict=True),
        "numbers": {
            "total": len(results.clips),
            "measures": [{"name": name, "values": _packed(values[name], "<f8")} for name in columns],
            "limits": [{**asdict(limit), "follows_review": limit.follows_review} for limit in limits],
            "seconds": _packed(sample["duration_s"], "<f8"),
            "capped": _packed(over_cap(sample, "candidates"), "u1"),
            "endorsed": _packed(endorsed(sample, settings), "u1"),
            "unasked": _packed(sample["review_reason"].isna() & (settings.review.backend != "none"), "u1"),
        },
    }


def _ascending(values: "np.ndarray[Any, Any]") -> "np.ndarray[Any, Any]":
    return np.argsort(values, kind="stable")[: np.count_nonzero(~np.isnan(values))]


def _packed(values: pd.Series, kind: str) -> str:
    """In full precision, so that the browser compares the very numbers that the rules compared."""
    return base64.b64encode(np.asarray(values, kind).tobytes()).decode()
