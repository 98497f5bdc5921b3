"""Which decisions hold for which clips, when the clips may have been cut anew."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from reelsift.selection.decisions.decision import Decision

NEARLY_ALL = 0.8
MUCH = 0.5
REJECTED_BY_PERSON = "rejected by a person"
Overlaps = list[tuple[Decision, int]]  # With the frames of the clip on which each has the last word.
Decisions = Mapping[str, list[Decision]]  # By video, oldest first.


def apply_verdicts(clips: pd.DataFrame, decisions: Decisions) -> pd.DataFrame:
    """Adds `human_verdict`, which overrides `verdict`; `machine_verdict` and `machine_reason` keep what was there."""
    human = _follow(clips, decisions, lambda decision: decision.accepted is not None, _verdict)
    return clips.assign(
        machine_verdict=clips["verdict"],
        machine_reason=clips["reason"],
        human_verdict=human,
        verdict=human.fillna(clips["verdict"]),
        reason=clips["reason"].mask(human == "selected", "").mask(human == "rejected", REJECTED_BY_PERSON),
    )


def apply_captions(clips: pd.DataFrame, decisions: Decisions) -> pd.DataFrame:
    edited = _follow(clips, decisions, lambda decision: decision.caption is not None, _caption)
    return clips.assign(caption=edited.fillna(clips["caption"]), caption_is_edited=edited.notna())


def _verdict(frames: int, overlaps: Overlaps) -> str | None:
    """A fault may lie anywhere in a rejected clip, so a rejection spreads more readily than an acceptance."""
    rejected = [(decision, shared) for decision, shared in overlaps if not decision.accepted]
    if sum(shared for _, shared in rejected) >= MUCH * frames or any(n >= MUCH * _length(d) for d, n in rejected):
        return "rejected"
    return "selected" if sum(n for d, n in overlaps if d.accepted) >= NEARLY_ALL * frames else None


def _caption(frames: int, overlaps: Overlaps) -> str | None:
    return next((d.caption for d, shared in overlaps if shared >= NEARLY_ALL * max(frames, _length(d))), None)


def _length(decision: Decision) -> int:
    return decision.span[1] - decision.span[0]


def _follow(
    clips: pd.DataFrame,
    decisions: Decisions,
    counts: Callable[[Decision], bool],
    conclude: Callable[[int, Overlaps], str | None],
) -> pd.Series:
    found = {}
    concerned = clips.loc[clips["video_id"].isin(list(decisions)), ["video_id", "clip_id", "start_frame", "end_frame"]]
    rows_of: dict[str, list[tuple[int, str, int, int]]] = {}
    for row, video_id, clip_id, start, end in concerned.itertuples():
        rows_of.setdefault(video_id, []).append((row, clip_id, start, end))
    for video_id, rows in rows_of.items():
        own = [decision for decision in decisions[video_id] if counts(decision)]
        exact = {decision.clip_id: decision for decision in own}
        owners = np.zeros(max(end for *_, end in rows), np.int32)  # Of each frame, counted from 1.
        for number, decision in enumerate(own, 1):
            owners[slice(*decision.span)] = number
        for row, clip_id, start, end in rows:
            if clip_id in exact:
                found[row] = conclude(end - start, [(exact[clip_id], end - start)])
            elif owners[start:end].any():
                numbers, shared = np.unique(owners[start:end], return_counts=True)
                found[row] = conclude(end - start, [(own[n - 1], k) for n, k in zip(numbers, shared, strict=True) if n])
    return pd.Series(found, dtype="str").reindex(clips.index)
