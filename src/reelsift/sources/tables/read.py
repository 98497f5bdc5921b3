"""A table as rows, by the first layout that its columns fit."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from reelsift.config.sources import Tables
from reelsift.errors import ReelsiftError
from reelsift.sources.datasets import LAYOUTS, msrvtt
from reelsift.sources.rows import Row
from reelsift.sources.tables import plain
from reelsift.sources.tables.files import Record, read_records
from reelsift.sources.tables.layout import Fields, TableLayout, plain_name
from reelsift.sources.tables.media import Media


def table_rows(path: Path, settings: Tables, ignore: set[str]) -> Iterator[Row]:
    media = Media(path, settings.media, ignore)
    known: dict[tuple[str, ...], tuple[TableLayout, dict[str, str]]] = {}
    for number, record in islice(_records(path, settings), settings.limit):
        try:
            if (names := tuple(record)) not in known:
                known[names] = _layout_of(names), {plain_name(name): name for name in reversed(names)}
            layout, columns = known[names]
            fields = Fields(record, columns)
            for row in layout.read(fields, media):
                row["address"] = row["address"] or f"{path}, row {number}"
                row["layout"], row["extras"] = layout.name, fields.extras | row.get("extras", {})
                if layout is not plain.LAYOUT:
                    row.setdefault("original", record)
                yield row
        except (ValueError, TypeError) as error:
            raise ReelsiftError(f"{path}, row {number}: {error}") from None
    if not known:
        raise ReelsiftError(f"the table {path} has no rows")


def _records(path: Path, settings: Tables) -> Iterator[Record]:
    def is_header(names: list[str]) -> bool:
        return any(layout.fits(frozenset(map(plain_name, names))) for layout in (*LAYOUTS, plain.LAYOUT))

    for number, record in read_records(path, is_header, settings.encoding, lone_column="path"):
        if "sentences" in record and "videos" in record:
            yield from enumerate(msrvtt.flattened(record), 1)
        elif number == 1 and len(lists := list(filter(_is_list_of_rows, record.values()))) == 1:
            yield from enumerate(lists[0], 1)  # A JSON object around the rows.
        elif any(record.values()):
            yield number, record


def _is_list_of_rows(value: Any) -> bool:
    return (
        isinstance(value, list)
        and bool(value)
        and all(isinstance(row, dict) for row in value)
        and not set(map(plain_name, value[0])).isdisjoint(plain.ADDRESSES)
    )


def _layout_of(names: tuple[str, ...]) -> TableLayout:
    columns = frozenset(map(plain_name, names))
    if layout := next((layout for layout in (*LAYOUTS, plain.LAYOUT) if layout.fits(columns)), None):
        return layout
    raise ValueError(f"none of its columns ({', '.join(names[:12])}) names a video; call that one `path` or `url`")
