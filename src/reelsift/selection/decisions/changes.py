"""Single acts of people, and the decisions that they add up to."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from reelsift.selection.decisions.decision import Decision


@dataclass(frozen=True)
class Change:
    """What one person said about one clip at one time. Fields of the decision that it does not name stay."""

    time: float
    clip_id: str
    fields: dict[str, Any]
    undoes: float | None = None  # The time of an earlier change to this clip, which no longer counts.
    # Format 1 wrote a clip's whole state, so what its first line in a file changed depends on what stood before.
    is_whole_state: bool = False


def add_up(changes: Iterable[Change]) -> list[Decision]:
    """Returns one decision for each clip that has a verdict or a caption, oldest first."""
    in_order = sorted(changes, key=lambda change: change.time)
    undone = {(change.clip_id, change.undoes) for change in in_order if change.undoes is not None}
    decisions: dict[str, Decision] = {}
    for change in in_order:
        if change.undoes is not None or (change.clip_id, change.time) in undone:
            continue
        standing = decisions.get(change.clip_id) or Decision(change.clip_id)
        fields = _meant_by_whole_state(change.fields, standing) if change.is_whole_state else change.fields
        # Where clips overlap the later verdict stands, and a new caption must not make a verdict later.
        if "accepted" in fields or standing.accepted is None:
            decisions.pop(change.clip_id, None)
        decisions[change.clip_id] = replace(standing, **fields)
    return [d for d in decisions.values() if d.accepted is not None or d.caption is not None]


def without_verdict(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if name in ("caption", "video_frames")}


def without_caption(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if name != "caption"}


def _meant_by_whole_state(state: dict[str, Any], standing: Decision) -> dict[str, Any]:
    """One act changes one fact. A state that brings one fact and lacks the other was written without knowing it."""
    if state["accepted"] is None and state["caption"] is not None:
        return without_verdict(state)
    if state["accepted"] is not None and state["caption"] is None:
        repeats_verdict = (state["accepted"], state["test_set"]) == (standing.accepted, standing.test_set)
        return state if repeats_verdict else without_caption(state)
    return state
