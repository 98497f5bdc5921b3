"""Versioned Parquet tables."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.json
import pyarrow.parquet as pq
from pydantic_core import from_json, to_json

from reelsift.storage.files import FORMAT_VERSION, atomic, check_version, size_on_disk

if TYPE_CHECKING:
    import pandas as pd

VERSION_KEY = b"reelsift_format_version"
SIDE_FILE_KEY = b"reelsift_side_file_bytes"
LONGEST_JSON_ROW = 900_000  # Arrow refuses a megabyte, which is half an hour of video.


def stamped(schema: pa.Schema) -> pa.Schema:
    return schema.with_metadata({**(schema.metadata or {}), VERSION_KEY: str(FORMAT_VERSION)})


def side_file_note(side_file_bytes: int) -> dict[bytes, str]:
    """Metadata for a table whose rows point into another file, by which that file is known to be whole."""
    return {SIDE_FILE_KEY: str(side_file_bytes)}


def is_whole_table(path: Path, side_file: Path | None = None) -> bool:
    """Reads only the footer, which is the first thing that a truncated Parquet file loses."""
    try:
        metadata = pq.read_metadata(path).metadata
    except (FileNotFoundError, pa.ArrowInvalid):
        return False
    return side_file is None or metadata.get(SIDE_FILE_KEY) == str(size_on_disk(side_file)).encode()


def check_stamp(schema: pa.Schema, path: Path) -> None:
    check_version(int(schema.metadata[VERSION_KEY]), path)


def table_of(rows: list[dict[str, Any]], schema: pa.Schema) -> pa.Table:
    """By way of JSON, because `from_pylist` imports pandas, which takes longer than measuring a short video."""
    documents = [to_json(row, inf_nan_mode="null") for row in rows or [{}]]
    if max(map(len, documents)) > LONGEST_JSON_ROW:
        return pa.Table.from_pylist([from_json(document) for document in documents], schema)
    lines = b"\n".join(documents)
    reading = pa.json.ReadOptions(use_threads=False, block_size=len(lines) + 1)
    parsing = pa.json.ParseOptions(explicit_schema=schema, unexpected_field_behavior="ignore")
    return pa.json.read_json(pa.BufferReader(lines), reading, parsing).slice(0, len(rows))


def write_table(path: Path, table: pa.Table) -> None:
    with atomic(path) as draft:
        pq.write_table(table.replace_schema_metadata(stamped(table.schema).metadata), draft, compression="zstd")


def write_frame(path: Path, frame: "pd.DataFrame") -> None:
    write_table(path, pa.Table.from_pandas(frame, preserve_index=False))


def read_table(path: Path, columns: list[str] | None = None) -> pa.Table:
    with pq.ParquetFile(path) as file:
        check_stamp(file.schema_arrow, path)
        return file.read(columns, use_threads=False)


def count_rows(path: Path) -> int:
    return pq.read_metadata(path).num_rows


def printable(value: Any) -> Any:
    """File names need not be UTF-8, but a table's text has to be."""
    return value.encode(errors="surrogateescape").decode(errors="backslashreplace") if isinstance(value, str) else value
