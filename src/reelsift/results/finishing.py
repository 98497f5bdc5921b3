"""What select adds after dedup: the late measures with their bounds, and the balance."""

from typing import Any

import numpy as np
import pandas as pd

from reelsift.config.settings import Settings
from reelsift.jobs import candidates
from reelsift.jobs.measuring import with_removals, with_sound_sources
from reelsift.jobs.vectors import vectors_of
from reelsift.measures.measure import compared_caption
from reelsift.measures.registry import columns_of, measures_of
from reelsift.planning.plan import LATE_STAGES, Plan
from reelsift.selection.balance import apply_balance
from reelsift.selection.bounds import table_columns
from reelsift.selection.measured import apply_measure
from reelsift.selection.rules import GOES_ON


def final_clips(plan: Plan, experiment: str, removed: pd.DataFrame) -> pd.DataFrame:
    """Every candidate with its last verdict. A GPU pack at a time, to judge on the very answers that its jobs saw."""
    settings, tables = plan.variants[experiment], []
    by_id = removed.set_index("clip_id")
    late = measures_of(settings, *LATE_STAGES)
    # A snapshot is taken before these stages.
    has_run = {s: all(plan.layout.output(job).exists() for job in plan.jobs(s, [experiment])) for s in LATE_STAGES}
    for packs in plan.gpu_packs.values():
        clips = with_removals(candidates.reviewed_clips(plan, experiment, packs), by_id)
        if measures_of(settings, "sound"):
            clips = with_sound_sources(plan, experiment, packs, clips)
        for measure in late:
            answers = candidates.answers_to(plan, packs, measure)
            clips = apply_measure(clips, measure, answers, settings, has_run[measure.stage])
        tables.append(clips)
    clips = pd.concat(tables, ignore_index=True)
    clips["caption"] = compared_caption(clips, "caption")
    if settings.balance.clusters:
        clips["cluster"] = _clusters(plan, experiment, clips[clips["verdict"] == GOES_ON])
    apply_balance(clips, settings.balance)
    return clips.drop(columns=list(table_columns(settings)))  # They come back with the rest of their table.


def content_columns(settings: Settings) -> list[str]:
    """Those of `final_clips` that belong in clips.parquet, besides the columns that every run has."""
    return list(dict.fromkeys([*columns_of(settings), *["cluster"] * bool(settings.balance.clusters), "caption"]))


def _clusters(plan: Plan, experiment: str, clips: pd.DataFrame) -> Any:
    import faiss

    if clips.empty:
        return pd.Series(dtype="Int64")
    clips = clips.sort_values("clip_id")  # So that the result does not depend on the packs.
    vectors = vectors_of(plan, experiment, clips["frames_key"])
    count = min(plan.variants[experiment].balance.clusters or 1, len(clips))
    means = faiss.Kmeans(vectors.shape[1], count, spherical=True, seed=0, nredo=3, min_points_per_centroid=1)
    means.train(vectors[:: max(1, len(vectors) // (256 * count))].astype(np.float32))
    parts = np.array_split(vectors, len(vectors) // 50_000 + 1)
    nearest = np.concatenate([means.assign(part.astype(np.float32))[1] for part in parts])
    return pd.Series(nearest, index=clips.index, dtype="Int64")
