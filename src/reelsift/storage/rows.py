"""What the sources say about a pack's videos."""

from pathlib import Path
from typing import Any

from reelsift.storage.files import FORMAT_VERSION, atomic, read_json


def write_rows(path: Path, rows: list[bytes]) -> None:
    """Each row is JSON already."""
    with atomic(path) as draft:
        draft.write_bytes(b'{"format_version": %d, "rows": [\n%s\n]}' % (FORMAT_VERSION, b",\n".join(rows)))


def read_rows(path: Path) -> list[dict[str, Any]]:
    return read_json(path)["rows"]
