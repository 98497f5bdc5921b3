"""Refuses a table with an enormous cell before the cell is in memory. Each check raises ValueError."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, TYPE_CHECKING

if TYPE_CHECKING:
    import pyarrow as pa
    import pyarrow.parquet as pq

LONGEST_CELL = 2**26
MOST_LEVELS = 1000
CHUNK = 2**16
ESCAPE = re.compile(r"\\.")


def bounded_lines(text: IO[str]) -> Iterator[str]:
    while line := text.readline(LONGEST_CELL + 1):
        _check_length(len(line))
        yield line


def bounded_json(text: IO[str]) -> Iterator[bytes]:
    """Yields the text in chunks for the parser."""
    since_quote = 0
    # The parser reads an unfinished string again with each chunk, so the chunks grow with it.
    while chunk := text.read(max(CHUNK, since_quote // 4)):
        if (len(chunk) - len(chunk.rstrip("\\"))) % 2:  # An escaped quote must not be cut in two.
            chunk += text.read(1)
        # Its memory grows with the square of the depth.
        if sum(map(chunk.count, "[{")) - sum(map(chunk.count, "]}")) > MOST_LEVELS:
            raise ValueError(f"it is nested deeper than the limit of {MOST_LEVELS:,} levels")
        since_quote = _length_since('"', ESCAPE.sub("_", chunk), since_quote)
        yield chunk.encode()


def check_workbook(path: Path) -> None:
    """The workbook reader ends the whole process when it runs out of memory, so the XML is looked at first."""
    if not zipfile.is_zipfile(path):  # The old binary format has short cells.
        return
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            if member.file_size > LONGEST_CELL and member.filename.endswith(".xml"):
                with archive.open(member) as xml:
                    since_tag = 0
                    while chunk := xml.read(CHUNK):
                        since_tag = _length_since("<", chunk.decode("latin-1"), since_tag)


def check_parquet(metadata: "pq.FileMetaData") -> None:
    """The footer gives each column's size, and its longest cell is at least as long as the mean."""
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        for column in map(group.column, range(group.num_columns)):
            _check_length(column.total_uncompressed_size // max(1, column.num_values))


def check_batch(batch: "pa.RecordBatch") -> None:
    import pyarrow as pa
    import pyarrow.compute as pc

    for column in batch.columns:
        if column.type in (pa.string(), pa.large_string()):
            _check_length(pc.max(pc.binary_length(column)).as_py() or 0)


def _length_since(mark: str, chunk: str, before: int) -> int:
    """Returns how many characters follow the latest mark, of which `before` came ahead of this chunk."""
    length = len(chunk) - chunk.rindex(mark) - 1 if mark in chunk else before + len(chunk)
    _check_length(length)
    return length


def _check_length(length: int) -> None:
    if length > LONGEST_CELL:
        raise ValueError(f"a cell or a line is longer than the limit of {LONGEST_CELL:,} characters")
