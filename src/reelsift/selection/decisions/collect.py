"""All the decisions about a results folder, wherever they were written down."""

from collections.abc import Iterable

from reelsift.errors import ReelsiftError
from reelsift.selection.decisions.changes import Change, add_up
from reelsift.selection.decisions.decision import Decision
from reelsift.selection.decisions.log import read_log
from reelsift.selection.decisions.places import decision_files, is_log
from reelsift.selection.decisions.sample import latest_sample, weighted
from reelsift.selection.decisions.sheet_dates import SheetDates
from reelsift.selection.decisions.sheets import read_sheet
from reelsift.storage.layout import Layout


def collect(layout: Layout, others: Iterable[str] = (), encoding: str | None = None) -> list[Decision]:
    """Returns one decision for each clip, oldest first, and writes nothing. `encoding` is that of the sheets."""
    dates = SheetDates(layout.decisions)
    changes: list[Change] = []
    for path in decision_files(layout, others):
        if not path.is_file():
            raise ReelsiftError(f"the file {path}, named under `decisions`, does not exist")
        if is_log(path):
            changes += read_log(path)
            continue
        sheet = read_sheet(path, encoding)
        if sheet.mistakes:
            raise ReelsiftError(sheet.mistakes[0])
        changes += dates.changes_in(sheet)
    decisions = add_up(changes)
    sample = latest_sample(layout.decisions)
    return weighted(decisions, sample) if sample else decisions


def by_video(decisions: list[Decision]) -> dict[str, list[Decision]]:
    groups: dict[str, list[Decision]] = {}
    for decision in decisions:
        groups.setdefault(decision.video_id, []).append(decision)
    return groups
