"""Counts for the templates' bar charts."""

import numpy as np
import pandas as pd

MOST_BARS = 8
BINS = 24
Bars = list[tuple[str, int]]


def commonest(values: pd.Series) -> Bars:
    counts = values.dropna().value_counts()
    shown = MOST_BARS if len(counts) <= MOST_BARS else MOST_BARS - 1
    bars = [(str(value)[:200], int(count)) for value, count in counts.head(shown).items()]
    if rest := len(counts) - len(bars):
        bars.append((f"{rest:,} others", int(counts.iloc[shown:].sum())))
    return bars


def resolutions(table: pd.DataFrame) -> Bars:
    sizes = table[["width", "height"]].dropna().astype(int).astype("str")
    return commonest(sizes["width"] + " x " + sizes["height"])


def histogram(values: pd.Series) -> dict[str, object] | None:
    """The last bin also holds the longest hundredth, which would otherwise squeeze the rest into the first."""
    known = values.dropna().to_numpy(float)
    if not len(known):
        return None
    top = np.quantile(known, 0.99, method="higher")
    counts, edges = np.histogram(np.minimum(known, top), BINS)
    return {"counts": counts.tolist(), "edges": edges.round(2).tolist(), "median": round(float(np.median(known)), 1)}


def has_cause(reasons: pd.Series, cause: str) -> pd.Series:
    return (reasons == cause) | reasons.str.startswith(f"{cause}:")
