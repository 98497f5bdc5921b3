"""Decisions typed into a copy of review_required.csv."""

import re
from pathlib import Path
from unicodedata import normalize

from reelsift.errors import ReelsiftError
from reelsift.selection.decisions.decision import Decision
from reelsift.sources.tables.files import read_records

ANSWERS: dict[str, bool | None] = {
    **dict.fromkeys(["accept", "accepted", "a", "yes", "y", "keep", "selected", "true", "1", "1.0"], True),
    **dict.fromkeys(["reject", "rejected", "r", "no", "n", "drop", "false", "0", "0.0"], False),
    **dict.fromkeys(["", "skip", "?", "-"], None),
}
FILLED_IN = ("decision", "new_caption")


def read_sheet(path: Path) -> list[Decision]:
    """Only `clip_id` says which clip is meant, because spreadsheets rewrite times."""
    found: dict[str, tuple[int, Decision]] = {}
    for line, cells in read_records(path, lambda names: "clip_id" in map(_plain, names)):
        row = {_plain(name): "" if cell is None else str(cell).strip() for name, cell in cells.items()}
        if (answer := normalize("NFKC", row.get("decision", "")).lower().rstrip(".!")) not in ANSWERS:
            raise ReelsiftError(f"{path}, line {line}: the decision '{answer[:40]}' is neither accept nor reject")
        if ANSWERS[answer] is None and not row.get("new_caption"):
            if not set(FILLED_IN) & set(row):
                raise ReelsiftError(f"{path} has no column named {' or '.join(FILLED_IN)}")
            continue
        try:
            decision = Decision(row.get("clip_id", ""), ANSWERS[answer], row.get("new_caption") or None)
        except ValueError as error:
            raise ReelsiftError(f"{path}, line {line}: {error}") from None
        first_line, first = found.setdefault(decision.clip_id, (line, decision))
        if first != decision:
            raise ReelsiftError(f"{path}: lines {first_line} and {line} disagree about {decision.clip_id}")
    return [decision for _, decision in found.values()]


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().lower())
