"""The clips that dedup takes out: duplicates, matches of unwanted footage, and those over `caps.selected`."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from reelsift.config.settings import Settings
from reelsift.dedup.groups import KEPT, Matcher, find_duplicates
from reelsift.dedup.table import COLUMNS
from reelsift.selection.candidates import Candidates
from reelsift.selection.rules import GOES_ON

# Column: ascending. What a person accepted comes first, since a missing value sorts last.
BEST_FIRST = {"human_verdict": True, "final_score": False, "width": False, "duration_s": False, "clip_id": True}
ENTRANT_COLUMNS = list(dict.fromkeys([*COLUMNS, *BEST_FIRST]))
COPY_OF_REJECTED = "same footage as a clip that a person rejected: "
MatcherOf = Callable[[pd.DataFrame, int], Matcher]  # Given the ranked clips, and how many at their head are unwanted.


def entrants(candidates: Candidates, settings: Settings, with_people: bool) -> pd.DataFrame:
    """The clips that go on, and the unwanted footage. The latter has `unwanted`: the reason that its matches get."""
    reviewed = candidates.reviewed(settings, with_people)
    blind = [d.clip_id for own in candidates.decisions.values() for d in own if d.test_set]
    clips = reviewed.loc[reviewed["verdict"] == GOES_ON, ENTRANT_COLUMNS]
    # Whoever judged a clip blind could not know that it repeats another.
    tables = [clips.assign(is_insisted_on=clips["human_verdict"].notna() & ~clips["clip_id"].isin(blind), unwanted="")]
    rejected = reviewed[reviewed["human_verdict"] == "rejected"]
    if len(rejected):
        tables.append(rejected[COLUMNS].assign(is_insisted_on=False, unwanted=COPY_OF_REJECTED + rejected["clip_id"]))
    if candidates.reference_videos:
        reference = candidates.reference_clips()
        reason = "matches a reference video: " + reference["source"]
        tables.append(reference[COLUMNS].assign(is_insisted_on=False, unwanted=reason))
    return pd.concat(tables)


def removals(clips: pd.DataFrame, settings: Settings, matcher_of: MatcherOf) -> pd.DataFrame:
    """Returns `clip_id`, `verdict`, `reason` and `duplicate_of` of each clip that goes, given all packs' entrants."""
    # Reference videos come before rejected clips, as a match with them overrules a person.
    unwanted = clips[clips["unwanted"] != ""].sort_values(["unwanted", "clip_id"])
    wanted = clips[clips["unwanted"] == ""].sort_values(list(BEST_FIRST), ascending=list(BEST_FIRST.values()))
    clips = pd.concat([unwanted, wanted], ignore_index=True)
    matcher = matcher_of(clips, len(unwanted)) if settings.dedup.enabled and len(wanted) else None
    original, is_capped = _match_and_cap(clips, len(unwanted), matcher, settings.caps.selected)

    originals = clips.iloc[original].reset_index(drop=True)
    is_duplicate = original >= len(unwanted)
    cases = [
        (is_duplicate, "duplicate", "same footage as a better clip"),
        ((original != KEPT) & ~is_duplicate, "rejected", originals["unwanted"]),
        (is_capped, "rejected", f"over caps.selected ({settings.caps.selected})"),
    ]
    rows = clips[["clip_id"]].assign(duplicate_of=originals["clip_id"].where(is_duplicate))
    removed = pd.concat([rows.assign(verdict=verdict, reason=reason)[which] for which, verdict, reason in cases])
    return removed.astype("str")


def _match_and_cap(
    clips: pd.DataFrame, unwanted: int, matcher: Matcher | None, cap: int | None
) -> tuple[np.ndarray, np.ndarray]:
    """For each clip, the one that it matches or KEPT, and whether it is over the cap."""
    original = np.full(len(clips), KEPT)
    is_capped = np.zeros(len(clips), bool)
    is_accepted = clips["human_verdict"].notna().to_numpy()
    is_rejected = clips["unwanted"].str.startswith(COPY_OF_REJECTED).to_numpy()
    # A clip that the cap removes cannot stand for its duplicates, so they get another turn.
    while True:
        if matcher:
            original = find_duplicates(matcher, np.flatnonzero(~is_capped))
            original[clips["is_insisted_on"].to_numpy() & (original >= unwanted)] = KEPT
            original[is_accepted & is_rejected[original]] = KEPT  # A person's word on this very clip comes first.
        kept = np.flatnonzero((original == KEPT) & ~is_capped)
        kept = kept[kept >= unwanted]
        over = kept[clips.iloc[kept].groupby("video_id").cumcount().to_numpy() >= (cap or np.inf)]
        over = over[~is_accepted[over]]
        is_capped[over] = True
        if not (matcher and np.isin(original, over).any()):
            return original, is_capped
        matcher = replace(matcher, copy_of=_best_copies(matcher.copy_of, is_capped))


def _best_copies(copy_of: np.ndarray, is_capped: np.ndarray) -> np.ndarray:
    """Where the best of some exact copies is capped, the next takes its place."""
    clips = pd.Series(np.arange(len(copy_of)))
    return clips.mask(is_capped).groupby(copy_of).transform("min").fillna(clips).to_numpy(int)
