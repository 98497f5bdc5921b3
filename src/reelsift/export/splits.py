"""Train, validation and test, with no source and no footage on two sides."""

import hashlib

import pandas as pd

from reelsift.config.export import Splits

TRAIN = "train"


def assign_splits(exported: pd.DataFrame, candidates: pd.DataFrame, splits: Splits) -> pd.Series:
    """Each group goes by a hash of its own, so that it stays on its side when others come or go.

    Both tables have `footage`: a name for each clip's video that does not change when its file is moved.
    """
    shares = {name: share for name in ("test", "validation") if (share := getattr(splits, name))}
    if not shares:
        return pd.Series(TRAIN, exported.index, dtype="str")
    leaders = _leaders(candidates)
    groups = exported["footage"].map(lambda source: leaders.get(source, source))
    draws = {group: _draw(group, splits.seed) for group in groups.unique()}
    sides = {
        group: "test" if draw < splits.test else "validation" if draw < splits.test + splits.validation else TRAIN
        for group, draw in draws.items()
    }
    _fill_empty_sides(sides, draws, [TRAIN, *shares])
    return groups.map(sides).astype("str")


def _draw(group: str, seed: int) -> float:
    return int.from_bytes(hashlib.sha256(f"{seed} {group}".encode()).digest()[:6]) / 2**48


def _fill_empty_sides(sides: dict[str, str], draws: dict[str, float], wanted: list[str]) -> None:
    """Chance can leave a side of a small set empty. The largest side then gives it a group."""
    for side in wanted:
        counts = pd.Series(list(sides.values())).value_counts()
        if side not in counts and len(counts) and (counts.iloc[0] > 1 or side == TRAIN):
            sides[min((group for group in sides if sides[group] == counts.index[0]), key=draws.__getitem__)] = side


def _leaders(candidates: pd.DataFrame) -> dict[str, str]:
    """For sources that share footage, directly or through others: the first of them."""
    duplicates = candidates.dropna(subset="duplicate_of")
    originals = duplicates["duplicate_of"].map(candidates.set_index("clip_id")["footage"])
    above: dict[str, str] = {}

    def leader(source: str) -> str:
        while above.setdefault(source, source) != source:
            above[source] = above[above[source]]
            source = above[source]
        return source

    for pair in zip(duplicates["footage"], originals, strict=True):
        first, second = sorted(map(leader, pair))
        above[second] = first
    return {source: leader(source) for source in above}
