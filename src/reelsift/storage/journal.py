"""Model answers, appended as they come and kept outside any job's outputs, so that none is ever asked for twice."""

import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

import pyarrow as pa

from reelsift.storage.tables import check_stamp, stamped

SMALLEST_STREAM = 8
COSTS = ["seconds", "prompt_tokens", "answer_tokens"]


def read_journals(folders: list[Path], columns: list[str]) -> Iterator[pa.Table]:
    """Oldest first. The files are mapped, so the columns that are not asked for are never read."""
    for path in sorted((path for folder in folders for path in folder.glob("*.arrows")), key=lambda path: path.name):
        if path.stat().st_size >= SMALLEST_STREAM and (batches := list(_batches(path, columns))):
            yield pa.Table.from_batches(batches).combine_chunks()


def _batches(path: Path, columns: list[str]) -> Iterator[pa.RecordBatch]:
    content = pa.memory_map(str(path)).read_buffer()
    try:
        reader = pa.ipc.open_stream(content)
        check_stamp(reader.schema, path)
        for batch in reader:
            yield batch.select(columns)
    except (pa.ArrowInvalid, OSError):  # A job that was killed leaves half a record at the end.
        return


class JournalWriter(ExitStack):
    """Writes a file of its own, since appends from two nodes do not mix on a network file system."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._path = folder / f"{time.time_ns()}-{uuid.uuid4().hex[:8]}.arrows"
        self._writer: pa.ipc.RecordBatchStreamWriter | None = None

    def __enter__(self) -> Self:
        return self

    def append(self, keys: list[str], seconds: float, tokens: tuple[int, int] = (0, 0), **columns: Any) -> None:
        """`seconds` is what all these answers took together; `tokens` are those read and written for each."""
        costs = zip(COSTS, (seconds / len(keys), *tokens), strict=True)
        batch = pa.record_batch({"frames_key": keys, **{name: [cost] * len(keys) for name, cost in costs}, **columns})
        if self._writer is None:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            file = self.enter_context(pa.OSFile(str(self._path), "wb"))  # Unbuffered.
            self._writer = self.enter_context(pa.ipc.new_stream(file, stamped(batch.schema)))
        self._writer.write_batch(batch)
