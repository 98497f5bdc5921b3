"""dedup: removes duplicates among all the clips that are still going on."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from reelsift.dedup.groups import KEPT, find_duplicates
from reelsift.dedup.memory import remembering
from reelsift.dedup.table import COLUMNS, make_matcher
from reelsift.jobs import candidates
from reelsift.jobs.vectors import vectors_of
from reelsift.planning.plan import Plan
from reelsift.selection.rules import GOES_ON
from reelsift.storage.layout import Job
from reelsift.storage.tables import write_table

# Column: ascending. What a person accepted comes first, since a missing value sorts last.
BEST_FIRST = {"human_verdict": True, "final_score": False, "width": False, "duration_s": False, "clip_id": True}


def dedup(plan: Plan, job: Job, threads: int) -> None:
    removed, by_machine = both_removals(plan, plan.experiments_of(job)[0], threads)
    write_table(plan.layout.output(job, "machine"), pa.Table.from_pandas(by_machine, preserve_index=False))
    write_table(plan.layout.output(job), pa.Table.from_pandas(removed, preserve_index=False))


def both_removals(plan: Plan, experiment: str, threads: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """With people's decisions, and without."""
    removed = removals(plan, experiment, threads)
    return removed, removals(plan.unaided, experiment, threads) if plan.decisions else removed


def removals(plan: Plan, experiment: str, threads: int) -> pd.DataFrame:
    """`clip_id`, `verdict`, `reason` and `duplicate_of` of the duplicates, and of the clips over `caps.selected`."""
    settings = plan.variants[experiment]
    clips, references = _ranked(plan, experiment)
    original = np.full(len(clips), KEPT)
    is_capped = np.zeros(len(clips), bool)
    is_accepted = clips["human_verdict"].notna().to_numpy()
    # Whoever judged a clip blind could not know that it repeats another.
    blind = [d.clip_id for own in plan.decisions.values() for d in own if d.test_set]
    is_insisted_on = is_accepted & ~clips["clip_id"].isin(blind).to_numpy()
    matcher = None
    if settings.dedup.enabled and len(clips):
        vectors = vectors_of(plan, experiment, clips["frames_key"]) if settings.embed.enabled else None
        matcher = make_matcher(clips, vectors, references, settings.dedup, threads)
        matcher = remembering(matcher, clips, settings.dedup.min_likeness)
    # A clip that the cap removes cannot stand for its duplicates, so they get another turn.
    while True:
        if matcher:
            original = find_duplicates(matcher, np.flatnonzero(~is_capped))
            original[is_insisted_on & (original >= references)] = KEPT  # Only a reference video overrules a person.
        kept = np.flatnonzero((original == KEPT) & ~is_capped)
        kept = kept[kept >= references]
        over = kept[clips.iloc[kept].groupby("video_id").cumcount().to_numpy() >= (settings.caps.selected or np.inf)]
        over = over[~is_accepted[over]]
        is_capped[over] = True
        if not (matcher and np.isin(original, over).any()):
            break
        matcher = replace(matcher, copy_of=_best_copies(matcher.copy_of, is_capped))

    originals = clips.iloc[original].reset_index(drop=True)
    is_duplicate, is_reference = original >= references, (original != KEPT) & (original < references)
    cases = [
        (is_duplicate, "duplicate", "same footage as a better clip"),
        (is_reference, "rejected", "matches a reference video: " + originals["source"]),
        (is_capped, "rejected", f"over caps.selected ({settings.caps.selected})"),
    ]
    rows = clips[["clip_id"]].assign(duplicate_of=originals["clip_id"].where(is_duplicate))
    return pd.concat([rows.assign(verdict=verdict, reason=reason)[which] for which, verdict, reason in cases]).astype(
        "str"
    )


def _best_copies(copy_of: np.ndarray, is_capped: np.ndarray) -> np.ndarray:
    """Where the best of some exact copies is capped, the next takes its place."""
    clips = pd.Series(np.arange(len(copy_of)))
    return clips.mask(is_capped).groupby(copy_of).transform("min").fillna(clips).to_numpy(int)


def _ranked(plan: Plan, experiment: str) -> tuple[pd.DataFrame, int]:
    """The reference clips, then the others best first; and how many are reference clips."""
    reviewed = (candidates.reviewed_clips(plan, experiment, packs) for packs in plan.gpu_packs.values())
    columns = list(dict.fromkeys([*COLUMNS, *BEST_FIRST]))
    clips = pd.concat([table.loc[table["verdict"] == GOES_ON, columns] for table in reviewed])
    clips = clips.sort_values(list(BEST_FIRST), ascending=list(BEST_FIRST.values()))[
        [*COLUMNS, "human_verdict"]
    ].assign(source="")
    with_reference = [pack for pack in plan.packs if pack.reference]
    if not with_reference:
        return clips.reset_index(drop=True), 0
    reference = candidates.measured_clips(plan, experiment, with_reference, reference=True).sort_values("clip_id")
    return pd.concat([reference[[*COLUMNS, "source"]], clips], ignore_index=True), len(reference)
