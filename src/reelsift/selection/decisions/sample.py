"""A random sample across all verdicts. It is drawn once, so that later settings are judged on the same clips."""

import time
from collections import Counter
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from reelsift.selection.decisions.decision import Decision
from reelsift.storage.files import read_json, write_json

MOST_PER_STRATUM = 2000
PREFIX = "test-set-"


@dataclass(frozen=True)
class Sample:
    name: str
    sizes: dict[str, int]  # How many clips had each of the machine's verdicts.
    strata: dict[str, str]  # By clip, in the order in which they are shown.


def draw_sample(clips: pd.DataFrame, random: np.random.Generator) -> Sample:
    """Equally from each verdict, however rare, and in an order that does not give the verdict away."""
    drawn = clips[["clip_id", "machine_verdict"]].take(random.permutation(len(clips)))
    drawn = drawn.groupby("machine_verdict").head(MOST_PER_STRATUM)
    # Each stratum's clips come at random intervals of the same mean.
    arrival = pd.Series(random.exponential(size=len(drawn))).groupby(drawn["machine_verdict"].to_numpy()).cumsum()
    drawn = drawn.take(arrival.argsort())
    sizes = {str(verdict): int(count) for verdict, count in clips["machine_verdict"].value_counts().items()}
    return Sample(
        f"{PREFIX}{time.time_ns()}", sizes, dict(zip(drawn["clip_id"], drawn["machine_verdict"], strict=True))
    )


def save_sample(folder: Path, sample: Sample) -> None:
    write_json(folder / f"{sample.name}.json", asdict(sample), indent=1)


def latest_sample(folder: Path) -> Sample | None:
    path = max(folder.glob(f"{PREFIX}*.json"), default=None)
    return Sample(**read_json(path)) if path else None


def weighted(decisions: list[Decision], sample: Sample) -> list[Decision]:
    """Labels get weights once every stratum has one; before that they say nothing about the whole."""
    strata = {
        d.clip_id: sample.strata[d.clip_id]
        for d in decisions
        if d.test_set == sample.name and d.accepted is not None and d.clip_id in sample.strata
    }
    labelled = Counter(strata.values())
    weights = {name: size / labelled[name] for name, size in sample.sizes.items() if set(labelled) == set(sample.sizes)}
    return [
        replace(d, stratum=strata.get(d.clip_id, ""), weight=weights.get(strata.get(d.clip_id, ""), 0))
        for d in decisions
    ]
