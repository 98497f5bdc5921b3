"""Where the decisions about a results folder are written down."""

from collections.abc import Iterable
from pathlib import Path

from reelsift.sources.tables.files import WORKBOOKS
from reelsift.storage.layout import Layout

ENDINGS = (".jsonl", ".csv", ".tsv", ".txt", *WORKBOOKS)
HIDDEN = (".", "~$")  # Drafts, and the lock files of spreadsheets.


def decision_files(layout: Layout, others: Iterable[str]) -> list[Path]:
    """Returns the logs and sheets: first `others`, which the settings name, then the folder's own."""
    nearby = [*layout.decisions.glob("*"), *beside_tables(layout, "*review_required*")]
    own = [path for path in nearby if path.suffix.lower() in ENDINGS and not path.name.startswith(HIDDEN)]
    return [*map(Path, others), *sorted(own)]


def is_log(path: Path) -> bool:
    return path.suffix.lower() == ".jsonl"


def beside_tables(layout: Layout, pattern: str) -> list[Path]:
    """Returns the matching files of the run and of each of its experiments."""
    return [*layout.out.glob(pattern), *layout.results("*").parent.glob(f"*/{pattern}")]
