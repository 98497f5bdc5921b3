"""One split of one format: its samples, and the ways to write its files. All names are relative to its folder."""

import csv
import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import pandas as pd

from reelsift.config.export import Export
from reelsift.export.ledger import Ledger
from reelsift.export.samples import MANIFEST_COLUMNS
from reelsift.export.store import Store

Sample = Any  # A row of `samples_of`.
Row = dict[str, Any]


@dataclass(frozen=True)
class Part:
    table: pd.DataFrame
    folder: str
    settings: Export
    store: Store
    ledger: Ledger

    @property
    def samples(self) -> Iterator[Sample]:
        return self.table.itertuples(index=False)

    def add_video(self, sample: Sample, name: str | None = None) -> str:
        name = name or f"videos/{sample.clip_id}.mp4"
        self.ledger.link(f"{self.folder}/{name}", self.store.folder / sample.file, sample.sha256)
        return name

    def add_bytes(self, name: str, content: bytes, may_be_edited: bool = False) -> str:
        self.ledger.write_bytes(f"{self.folder}/{name}", content, may_be_edited)
        return name

    def add_jsonl(self, name: str, rows: list[Row]) -> None:
        self._add_text(name, lambda file: file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows))

    def add_json(self, name: str, rows: list[Row]) -> None:
        self._add_text(name, lambda file: json.dump(rows, file, ensure_ascii=False, indent=1))

    def add_csv(self, name: str, rows: list[Row]) -> None:
        """For programs: no byte-order mark, and text exactly as it is."""

        def write(file: IO[str]) -> None:
            writer = csv.DictWriter(file, columns_of(rows), lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)

        self._add_text(name, write)

    def _add_text(self, name: str, write: Callable[[IO[str]], object]) -> None:
        def make(draft: Path) -> None:
            with draft.open("w", encoding="utf-8", newline="") as file:
                write(file)

        self.ledger.write(f"{self.folder}/{name}", make)


def columns_of(rows: Iterable[Row]) -> list[str]:
    return list(dict.fromkeys(column for row in rows for column in row))


def metadata(sample: Sample) -> Row:
    return {column: getattr(sample, column) for column in MANIFEST_COLUMNS}
