"""All the decisions about a results folder, wherever they were written down."""

import hashlib
import shutil
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from reelsift.errors import ReelsiftError
from reelsift.selection.decisions.decision import Decision
from reelsift.selection.decisions.log import read_log
from reelsift.selection.decisions.sample import latest_sample, weighted
from reelsift.selection.decisions.sheets import read_sheet
from reelsift.sources.tables.files import WORKBOOKS
from reelsift.storage.files import atomic
from reelsift.storage.layout import Layout

SHEETS = (".csv", ".tsv", ".txt", *WORKBOOKS)
ORIGINAL = "review_required.csv"


def collect(layout: Layout, others: Iterable[str] = ()) -> list[Decision]:
    """One for each clip, oldest first. A sheet's are as old as the file."""
    if missing := [name for name in others if not Path(name).is_file()]:
        raise ReelsiftError(f"the file {missing[0]}, named under `decisions`, does not exist")
    own = [*layout.decisions.glob("*"), *_beside_tables(layout, "*review_required*")]
    own = [path for path in own if path.suffix.lower() in (".jsonl", *SHEETS) and not path.name.startswith((".", "~$"))]
    events: list[tuple[float, Decision, bool]] = []
    for path in [*map(Path, others), *sorted(own)]:
        if path.suffix.lower() == ".jsonl":
            events += [(when, decision, False) for when, decision in read_log(path)]
        else:
            saved = path.stat().st_mtime
            events += [(saved, decision, True) for decision in read_sheet(path)]

    latest: dict[str, Decision] = {}
    for _, decision, is_typed in sorted(events, key=lambda event: event[0]):
        if (before := latest.pop(decision.clip_id, None)) and is_typed:  # An empty cell takes nothing back.
            accepted = before.accepted if decision.accepted is None else decision.accepted
            decision = replace(before, accepted=accepted, caption=decision.caption or before.caption)
        latest[decision.clip_id] = decision
    decisions = [d for d in latest.values() if d.accepted is not None or d.caption is not None]
    sample = latest_sample(layout.decisions)
    return weighted(decisions, sample) if sample else decisions


def by_video(decisions: list[Decision]) -> dict[str, list[Decision]]:
    groups: dict[str, list[Decision]] = {}
    for decision in decisions:
        groups.setdefault(decision.video_id, []).append(decision)
    return groups


def rescue_originals(layout: Layout) -> None:
    """A run writes review_required.csv anew, so one that was filled in where it lies is first copied to safety."""
    for path in _beside_tables(layout, ORIGINAL):
        if read_sheet(path):
            digest = hashlib.sha256(path.read_bytes()).hexdigest()[:8]
            with atomic(layout.decisions / f"{path.stem}-{digest}.csv") as draft:
                shutil.copy2(path, draft)


def _beside_tables(layout: Layout, pattern: str) -> list[Path]:
    return [*layout.out.glob(pattern), *layout.results("*").parent.glob(f"*/{pattern}")]
