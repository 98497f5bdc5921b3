"""Which clips stay. Clips are numbered best first; each one removed names a kept clip that it matches itself."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from reelsift.dedup.neighbours import Rows, near_pairs
from reelsift.dedup.traces import Indices

KEPT = -1


@dataclass(frozen=True)
class Matcher:
    searches: list[tuple[Rows, float]]  # Kinds of vector, each with the cosine from which clips are compared.
    confirm: Callable[[Indices], NDArray[np.bool_]]
    copy_of: Indices  # The best clip with the very same frames: often the clip itself.
    references: int  # The first clips are reference footage, and always stay.
    search: Callable[[Rows, Indices, float], tuple[Indices, Indices]] = near_pairs


def find_duplicates(matcher: Matcher, clips: Indices) -> Indices:
    """For every clip, the kept clip that it duplicates, or KEPT. Only `clips`, which ascend, take part."""
    original = np.full(len(matcher.copy_of), KEPT)
    distinct = clips[matcher.copy_of[clips] == clips]
    unsettled, matches = distinct, np.empty((0, 2), np.intp)
    while len(unsettled) > 1:
        matches = np.vstack([matches, *_merge(matcher, unsettled, original)])
        unsettled = _with_rivals(_repoint_or_restore(matcher, original), matches, original)
    copies = np.setdiff1d(clips[clips >= matcher.references], distinct)
    twin = matcher.copy_of[copies]
    original[copies] = np.where(original[twin] == KEPT, twin, original[twin])
    return original


def _merge(matcher: Matcher, clips: Indices, original: Indices) -> list[Indices]:
    """A search sees only a few neighbours, so the survivors of a crowd meet again until none is removed.

    Returns the pairs that matched.
    """
    matched = []
    while len(clips) > 1:
        found = [matcher.search(rows, clips, cosine) for rows, cosine in matcher.searches]
        pairs = _distinct(np.vstack([pairs for pairs, _ in found]), len(original))
        pairs = pairs[pairs[:, 1] >= matcher.references]
        matches = pairs[matcher.confirm(pairs)]
        matched.append(matches)
        _keep_best(matches, original)
        # A clip whose match was removed is likely to match the clip that removed it.
        bridged = np.where(original[matches] == KEPT, matches, original[matches])[
            (original[matches] == KEPT).sum(axis=1) == 1
        ]
        bridged = _distinct(bridged, len(original))
        bridged = bridged[(bridged[:, 0] != bridged[:, 1]) & (bridged[:, 1] >= matcher.references)]
        _keep_best(bridged[matcher.confirm(bridged)], original)
        # Those who saw a crowd that has since thinned, and those whom they saw.
        is_crowded, is_matched = np.zeros((2, len(original)), bool)
        is_crowded[np.concatenate([crowded for _, crowded in found])] = True
        is_matched[pairs[(original[pairs] != KEPT).any(axis=1)]] = True
        again = np.unique(pairs[(is_crowded & is_matched)[pairs].any(axis=1)])
        clips = again[original[again] == KEPT]
    return matched


def _distinct(pairs: Indices, clips: int) -> Indices:
    """Each pair once, the better clip first, in ascending order."""
    return np.stack(np.divmod(np.unique(pairs.min(axis=1) * clips + pairs.max(axis=1)), clips), axis=1)


def _keep_best(matches: Indices, original: Indices) -> None:
    """Goes down the ranking, keeping each clip that matches none kept so far. All that can be told is told at once."""
    while len(matches):
        better, worse = matches.T
        is_outranked = np.zeros(len(original), bool)
        is_outranked[worse] = True
        settled = matches[~is_outranked[better]]
        losers, first = np.unique(settled[:, 1], return_index=True)
        original[losers] = settled[first, 0]
        matches = matches[(original[matches] == KEPT).all(axis=1)]


def _repoint_or_restore(matcher: Matcher, original: Indices) -> Indices:
    """Mends chains, in which a clip's original was removed later. Returns the clips that had to be brought back."""
    orphans = np.flatnonzero((original != KEPT) & (original[original] != KEPT))
    root = original[orphans]
    while (is_removed := original[root] != KEPT).any():
        root[is_removed] = original[root[is_removed]]
    still_matches = matcher.confirm(np.stack([root, orphans], axis=1))
    original[orphans] = np.where(still_matches, root, KEPT)
    return orphans[~still_matches]


def _with_rivals(restored: Indices, matches: Indices, original: Indices) -> Indices:
    """Clips that were brought back, and the kept clips to which any chain of matches links them."""
    is_linked = np.zeros(len(original), bool)
    is_linked[restored] = True
    while (leads_on := is_linked[matches].sum(axis=1) == 1).any():
        is_linked[matches[leads_on]] = True
    return np.flatnonzero(is_linked & (original == KEPT))
