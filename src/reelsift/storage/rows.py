"""What the sources say about a pack's videos."""

from pathlib import Path
from typing import Any

from reelsift.storage.files import FORMAT_VERSION, read_json


def rows_as_json(rows: list[bytes]) -> bytes:
    """Each row is JSON already."""
    return b'{"format_version": %d, "rows": [\n%s\n]}' % (FORMAT_VERSION, b",\n".join(rows))


def read_rows(path: Path) -> list[dict[str, Any]]:
    return read_json(path)["rows"]
