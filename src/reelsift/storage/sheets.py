"""CSV files that are safe to open in a spreadsheet."""

import codecs
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from reelsift.storage.files import atomic

FORMULA = r"^(\s*[=+\-@])"


def write_csv(path: Path, table: pd.DataFrame) -> None:
    with atomic(path) as draft:
        append_csv(draft, table)


def append_csv(path: Path, table: pd.DataFrame) -> None:
    # File names, users' columns and models' words must not be run as formulas.
    rows = pa.Table.from_pandas(table, preserve_index=False)
    rows = pa.table(
        [_as_text_only(column) for column in rows.columns], _as_text_only(pa.array(rows.column_names)).to_pylist()
    )
    with path.open("ab") as file:
        is_new = not file.tell()
        file.write(codecs.BOM_UTF8 if is_new else b"")
        pa.csv.write_csv(rows, file, pa.csv.WriteOptions(include_header=is_new, eol="\r\n"))


def _as_text_only(column: Any) -> Any:
    is_text = pa.types.is_string(column.type) or pa.types.is_large_string(column.type)
    return pc.replace_substring_regex(column, FORMULA, r"'\1") if is_text else column
