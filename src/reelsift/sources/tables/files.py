"""The rows of a table, streamed, whatever kind of file holds it."""

import csv
import gzip
import io
import json
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import IO, Any, cast

from reelsift.addresses import VIDEO_ENDINGS
from reelsift.errors import ReelsiftError
from reelsift.sources.tables import limits

Record = tuple[int, dict[str, Any]]  # With its line, or its place in the list.
Cells = tuple[int, list[Any]]
IsHeader = Callable[[list[str]], bool]

LISTS = (".txt", ".list", ".urls")
DELIMITED = (".csv", ".tsv", ".tab", *LISTS)
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
JSON_LINES = (".jsonl", ".ndjson")
ENDINGS = (*DELIMITED, *WORKBOOKS, *JSON_LINES, ".json", ".parquet")
HEADER_WITHIN = 30
HEAD_LINES = 10 * HEADER_WITHIN
HEAD_CHARACTERS = 2**20


def kind_of(path: str | Path) -> str:
    """The ending of a table, compressed or not; empty for any other file."""
    name = str(path).lower().removesuffix(".gz")
    return next((ending for ending in ENDINGS if name.endswith(ending)), "")


def read_records(
    path: Path, is_header: IsHeader, encoding: str | None = None, lone_column: str | None = None
) -> Iterator[Record]:
    """A list without a header, of texts or of lines, becomes `lone_column`; without that name it is refused."""
    kind = kind_of(path)
    with reading(path):
        if kind == ".parquet":
            yield from _parquet(path)
        elif kind in WORKBOOKS:
            yield from _workbook(path, is_header, lone_column)
        elif kind == ".json" or kind in JSON_LINES:
            for number, value in _json(path, encoding):
                if not isinstance(value, dict) and not (lone_column and isinstance(value, str)):
                    raise ReelsiftError(f"{path}, row {number}: a row must be an object, not {json.dumps(value)[:60]}")
                yield number, value if isinstance(value, dict) else {str(lone_column): value}
        else:
            yield from _delimited(path, is_header, encoding, lone_column)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Whatever a reader finds wrong with the file becomes a message."""
    import ijson
    from python_calamine import CalamineError

    try:
        yield
    except UnicodeError as error:
        raise ReelsiftError(
            f"{path} is not {getattr(error, 'encoding', 'such')} text; save it as UTF-8, or set tables.encoding "
            "to its encoding, such as cp1252 or gb18030"
        ) from None
    except MemoryError:
        raise ReelsiftError(
            f"cannot read the table {path}: it does not fit in memory; "
            f"a cell may be above the limit of {limits.LONGEST_CELL:,} characters"
        ) from None
    except (
        OSError,
        EOFError,
        ValueError,
        RecursionError,
        csv.Error,
        zlib.error,
        zipfile.BadZipFile,
        ijson.JSONError,
        CalamineError,
    ) as error:
        raise ReelsiftError(f"cannot read the table {path}: {str(error).strip().splitlines()[0]}") from None


def open_text(path: Path, encoding: str | None) -> IO[str]:
    """Opens a text file in `encoding`, or in UTF-8. A byte order mark, which our own CSV files have, overrules it."""
    raw = cast(io.BufferedReader, gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb"))  # noqa: SIM115
    marked = json.detect_encoding(raw.peek(4)[:4])
    return io.TextIOWrapper(raw, encoding if encoding and marked == "utf-8" else marked, newline="")


def _parquet(path: Path) -> Iterator[Record]:
    import pyarrow.parquet as pq

    with pq.ParquetFile(path) as file:
        limits.check_parquet(file.metadata)
        done = 0
        for batch in file.iter_batches(10_000):
            limits.check_batch(batch)
            yield from enumerate(batch.to_pylist(), done + 1)
            done += len(batch)


def _json(path: Path, encoding: str | None) -> Iterator[tuple[int, Any]]:
    import ijson

    with open_text(path, encoding) as text:
        is_array = text.read(4096).lstrip().startswith("[")
        text.seek(0)
        if kind_of(path) in JSON_LINES and not is_array:
            for number, line in enumerate(limits.bounded_lines(text), 1):
                try:
                    if line.strip():
                        yield number, json.loads(line)
                except json.JSONDecodeError as error:
                    raise ReelsiftError(f"{path}, line {number}: not JSON: {error.msg}") from None
            return
        chunks = ijson.from_iter(limits.bounded_json(text))
        yield from enumerate(ijson.items(chunks, "item" if is_array else "", use_float=True, multiple_values=True), 1)


def _workbook(path: Path, is_header: IsHeader, lone_column: str | None) -> Iterator[Record]:
    from python_calamine import CalamineWorkbook

    limits.check_workbook(path)
    with CalamineWorkbook.from_path(path) as book:
        every = (book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names)
        sheets = [sheet for sheet in every if sheet.height]
        tables = [s for s in sheets if _find_header(list(islice(_sheet_rows(s), HEADER_WITHIN)), is_header)]
        for sheet in tables or sheets[:1]:
            yield from _under_header(path, _sheet_rows(sheet), is_header, lone_column)


def _sheet_rows(sheet: Any) -> Iterator[Cells]:
    for number, cells in enumerate(sheet.iter_rows(preserve_errors=True), 1):
        if any(cell != "" for cell in cells):
            yield number, [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in cells]


def _delimited(path: Path, is_header: IsHeader, encoding: str | None, lone_column: str | None) -> Iterator[Record]:
    csv.field_size_limit(limits.LONGEST_CELL)
    with open_text(path, encoding) as text:
        rest = limits.bounded_lines(text)
        head = _first_lines(rest)

        def width_of_header(delimiter: str) -> int:
            filled = (row for row in enumerate(csv.reader(head, delimiter=delimiter)) if any(row[1]))
            header = _find_header(list(islice(filled, HEADER_WITHIN)), is_header)
            return len(header[1]) if header else 0

        delimiter = max(",;\t|", key=width_of_header)
        lines = chain(head, rest)
        if kind_of(path) in LISTS and lone_column and not width_of_header(delimiter):
            names = ((number, line.strip().strip('"')) for number, line in enumerate(lines, 1))
            yield from ((number, {lone_column: name}) for number, name in names if name and name[0] != "#")
        else:
            yield from _under_header(path, _csv_rows(path, lines, delimiter), is_header, lone_column)


def _first_lines(lines: Iterator[str]) -> list[str]:
    """Enough to hold the header, and no more once they are very long."""
    head, characters = [], 0
    for line in islice(lines, HEAD_LINES):
        head.append(line)
        characters += len(line)
        if characters > HEAD_CHARACTERS:
            break
    return head


def _csv_rows(path: Path, lines: Iterator[str], delimiter: str) -> Iterator[Cells]:
    # Strict, or a quote that is never closed would swallow the rows after it in silence.
    reader, number = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True), 1
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise ReelsiftError(
            f'{path}, line {number}: {error}; a cell that starts with " must end with one, and doubles those inside'
        ) from None


def _find_header(rows: list[Cells], is_header: IsHeader) -> Cells | None:
    """The widest row that reads as one; the lower of two, since a title may pass for a header of one column."""
    found: dict[tuple[str, ...], Cells] = {}
    for number, cells in rows:
        names = [str(cell).strip() for cell in cells]
        if is_header(names) and not any("://" in name or name.lower().endswith(VIDEO_ENDINGS) for name in names):
            found.setdefault(tuple(names), (number, names))
    return max(found.values(), key=lambda row: (sum(map(bool, row[1])), row[0]), default=None)


def _under_header(path: Path, rows: Iterator[Cells], is_header: IsHeader, lone_column: str | None) -> Iterator[Record]:
    head = list(islice(rows, HEADER_WITHIN))
    header = _find_header(head, is_header)
    if header is None:
        if head and not (lone_column and all(len(cells) == 1 for _, cells in head)):
            first = ", ".join(str(cell)[:40].partition("?")[0] for cell in head[0][1][:8])
            raise ReelsiftError(f"{path} has no header with a column that reelsift knows; its first row is: {first}")
        header = 0, [str(lone_column)]
    header_line, given = header
    names = [name or f"column {place}" for place, name in enumerate(given, 1)]
    if twice := [name for name in names if names.count(name) > 1]:
        raise ReelsiftError(f"{path}, line {header_line}: two columns are named '{twice[0]}'")
    for number, cells in chain(head, rows):
        if number > header_line and cells != given:  # Joined files repeat their header.
            if len(cells) > len(names) and any(cell != "" for cell in cells[len(names) :]):
                raise ReelsiftError(
                    f"{path}, line {number}: {len(cells)} cells under a header of {len(names)}; "
                    "put quotes around a text that holds the separator"
                )
            yield number, dict(zip_longest(names, cells[: len(names)], fillvalue=""))
