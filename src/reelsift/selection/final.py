"""Every candidate's last verdict: after dedup come the late measures with their bounds, and then the balance."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reelsift.config.settings import Settings
from reelsift.measures.columns import compared_caption
from reelsift.measures.registry import columns_of
from reelsift.models.vectors import vectors_of
from reelsift.records import Video
from reelsift.selection.balance import apply_balance
from reelsift.selection.bounds import table_columns
from reelsift.selection.candidates import candidates_by_gpu_pack
from reelsift.selection.decisions.decision import Decision
from reelsift.selection.decisions.follow import apply_captions
from reelsift.selection.rules import GOES_ON
from reelsift.selection.steps import with_answers
from reelsift.storage.packs import PackFiles, all_journals


@dataclass(frozen=True)
class Removed:
    """What dedup took out of one experiment. Both tables are indexed by `clip_id`."""

    with_people: pd.DataFrame
    by_machine: pd.DataFrame  # As if no person had decided anything.

    @classmethod
    def among(cls, table: pd.DataFrame, selection: str) -> "Removed":
        """`table` has the removals of several experiments, which its column `selection` tells apart."""
        own = table[table["selection"] == selection].set_index("clip_id")
        return cls(own[own["with_people"]], own[~own["with_people"]])

    def of(self, with_people: bool) -> pd.DataFrame:
        return self.with_people if with_people else self.by_machine


@dataclass(frozen=True)
class Outcome:
    videos: list[Video]
    clips: pd.DataFrame
    decisions: dict[str, list[Decision]]


def final_outcome(packs: Sequence[PackFiles], settings: Settings, removed: Removed, is_complete: bool) -> Outcome:
    """Unless the run `is_complete`, a clip that still lacks its caption or another late measure goes on."""
    sides = (True, False) if any(pack.roster.decisions for pack in packs) else (True,)
    tables: dict[bool, list[pd.DataFrame]] = {with_people: [] for with_people in sides}
    videos: list[Video] = []
    decisions: dict[str, list[Decision]] = {}
    for candidates in candidates_by_gpu_pack(packs):
        videos += candidates.videos(settings)
        decisions |= candidates.decisions
        for with_people in sides:
            clips = candidates.deduplicated(settings, removed.of(with_people), with_people)
            clips = with_answers(candidates, "sound", settings, clips, is_complete)
            tables[with_people].append(with_answers(candidates, "caption", settings, clips, is_complete))
    clips = _balanced(pd.concat(tables.pop(True), ignore_index=True), packs, settings)
    by_machine = _balanced(pd.concat(tables.pop(False), ignore_index=True), packs, settings) if tables else clips
    clips = clips.assign(machine_verdict=by_machine["verdict"], machine_reason=by_machine["reason"])
    return Outcome(videos, apply_captions(clips, decisions), decisions)


def optional_columns(settings: Settings) -> list[str]:
    """What clips.parquet has besides the columns of every run."""
    cluster = ["cluster"] if settings.balance.clusters else []
    return list(dict.fromkeys([*settings.rule_columns, *columns_of(settings), *cluster, "caption"]))


def _balanced(clips: pd.DataFrame, packs: Sequence[PackFiles], settings: Settings) -> pd.DataFrame:
    clips["caption"] = compared_caption(clips, "caption")
    if settings.balance.clusters:
        clips["cluster"] = _clusters(clips[clips["verdict"] == GOES_ON], packs, settings)
    apply_balance(clips, settings.balance)
    return clips.drop(columns=list(table_columns(settings)))  # They come back with the rest of their table.


def _clusters(clips: pd.DataFrame, packs: Sequence[PackFiles], settings: Settings) -> pd.Series:
    import faiss

    if clips.empty:
        return pd.Series(dtype="Int64")
    clips = clips.sort_values("clip_id")  # So that the result does not depend on the packs.
    vectors = vectors_of(settings, all_journals(packs), clips["frames_key"])
    count = min(settings.balance.clusters or 1, len(clips))
    means = faiss.Kmeans(vectors.shape[1], count, spherical=True, seed=0, nredo=3, min_points_per_centroid=1)
    means.train(vectors[:: max(1, len(vectors) // (256 * count))].astype(np.float32))
    parts = np.array_split(vectors, len(vectors) // 50_000 + 1)
    nearest = np.concatenate([means.assign(part.astype(np.float32))[1] for part in parts])
    return pd.Series(nearest, index=clips.index, dtype="Int64")
