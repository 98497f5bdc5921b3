"""Decisions typed into a copy of review_required.csv."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unicodedata import normalize

from reelsift.errors import ReelsiftError
from reelsift.selection.decisions.decision import Decision
from reelsift.sources.tables.files import read_records
from reelsift.sources.tables.layout import as_text

ANSWERS: dict[str, bool | None] = {
    **dict.fromkeys(["accept", "accepted", "a", "yes", "y", "keep", "selected", "true", "1", "1.0"], True),
    **dict.fromkeys(["reject", "rejected", "r", "no", "n", "drop", "false", "0", "0.0"], False),
    **dict.fromkeys(["", "skip", "?", "-"], None),
}
FILLED_IN = ("decision", "new_caption")


@dataclass
class Sheet:
    """The decisions that could be read from a file, and a message for each thing that could not."""

    path: Path
    decisions: list[Decision] = field(default_factory=list)
    mistakes: list[str] = field(default_factory=list)


def read_sheet(path: Path, encoding: str | None = None) -> Sheet:
    """Only `clip_id` says which clip is meant, because spreadsheets rewrite times."""
    sheet = Sheet(path)
    first_seen: dict[str, tuple[int, Decision]] = {}
    try:
        for line, cells in read_records(path, lambda names: "clip_id" in map(_plain, names), encoding):
            row = _by_plain_name(path, cells)
            try:
                decision = _decision_in(row)
            except ValueError as error:
                sheet.mistakes.append(f"{path}, line {line}: {error}")
                continue
            if decision:
                first_line, first = first_seen.setdefault(decision.clip_id, (line, decision))
                if first != decision:
                    sheet.mistakes.append(f"{path}: lines {first_line} and {line} disagree about {decision.clip_id}")
    except ReelsiftError as error:
        sheet.mistakes.append(str(error))
    sheet.decisions = [decision for _, decision in first_seen.values()]
    return sheet


def _by_plain_name(path: Path, cells: dict[str, Any]) -> dict[str, str]:
    """Refuses a header under which a decision would go unnoticed."""
    names = [_plain(name) for name in cells]
    row = dict(zip(names, map(as_text, cells.values()), strict=True))
    if twice := [name for name in FILLED_IN if names.count(name) > 1]:
        raise ReelsiftError(f"{path} has two columns named {twice[0]}")
    if row.keys().isdisjoint(FILLED_IN):
        raise ReelsiftError(f"{path} has no column named {' or '.join(FILLED_IN)}")
    if "decision" not in row and any(cell.lower() in ("accept", "reject") for cell in row.values()):
        raise ReelsiftError(f"{path} holds decisions, but has no column named decision")
    return row


def _decision_in(row: dict[str, str]) -> Decision | None:
    answer = normalize("NFKC", row.get("decision", "")).lower().rstrip(".!")
    if answer not in ANSWERS:
        raise ValueError(f"the decision '{answer[:40]}' is neither accept nor reject")
    accepted, caption = ANSWERS[answer], row.get("new_caption") or None
    if accepted is None and caption is None:
        return None
    return Decision(row.get("clip_id", ""), accepted, caption)


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().lower())
