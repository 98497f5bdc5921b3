"""Model answers, appended as they come and kept outside any job's outputs, so that none is ever asked for twice."""

import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pyarrow as pa

from reelsift.errors import ReelsiftError
from reelsift.storage.files import atomic, size_on_disk, sync
from reelsift.storage.tables import check_stamp, stamped

if TYPE_CHECKING:
    import pandas as pd

SMALLEST_STREAM = 8
COSTS = ["seconds", "prompt_tokens", "answer_tokens"]


@dataclass(frozen=True)
class Journals:
    """The journals of one GPU pack. There is one for each model and question, and it is named by both."""

    root: Path
    gpu_pack: str
    earlier_gpu_packs: tuple[str, ...] = ()  # Read, but never written.

    def folder(self, journal: str) -> Path:
        return self.root / journal / self.gpu_pack

    def files(self, journal: str) -> list[Path]:
        """Oldest first."""
        folders = (self.root / journal / name for name in (self.gpu_pack, *self.earlier_gpu_packs))
        return sorted((path for folder in folders for path in folder.glob("[!.]*")), key=lambda path: path.name)

    def sizes(self, journals: Iterable[str]) -> dict[str, int]:
        """What a job notes, so that a later run can tell whether answers have been lost since."""
        files = (path for journal in journals for path in self.files(journal))
        return {str(path.relative_to(self.root)): path.stat().st_size for path in files}

    def tables(self, journal: str, columns: list[str]) -> Iterator[pa.Table]:
        """Oldest first. The files are mapped, so the columns that are not asked for are never read."""
        for path in self.files(journal):
            is_stream = path.suffix == ".arrows" and path.stat().st_size >= SMALLEST_STREAM
            if is_stream and (batches := list(_batches(path, ["frames_key", *columns]))):
                yield pa.Table.from_batches(batches).combine_chunks()

    def answers(self, journal: str, columns: list[str]) -> "pd.DataFrame":
        """The latest answer under each key, indexed by that key."""
        import pandas as pd

        tables = list(self.tables(journal, columns))
        found = pa.concat_tables(tables).to_pandas() if tables else pd.DataFrame(columns=["frames_key", *columns])
        return found.drop_duplicates("frames_key", keep="last").set_index("frames_key")


def is_nothing_lost(root: Path, sizes: dict[str, int]) -> bool:
    """`sizes` come from `Journals.sizes`."""
    return all((size_on_disk(root / name) or 0) >= size for name, size in sizes.items())


def drop_rows(path: Path, is_dropped: Callable[[pa.RecordBatch], pa.Array]) -> int:
    """Writes a journal's file anew without these rows, and returns their number. No job may be running."""
    import pyarrow.compute as pc

    batches = list(_batches(path)) if path.stat().st_size >= SMALLEST_STREAM else []
    kept = [batch.filter(pc.invert(is_dropped(batch))) for batch in batches]
    if dropped := sum(map(len, batches)) - sum(map(len, kept)):
        with atomic(path) as draft, pa.ipc.new_stream(str(draft), batches[0].schema) as writer:
            for batch in filter(len, kept):
                writer.write_batch(batch)
    return dropped


def _batches(path: Path, columns: list[str] | None = None) -> Iterator[pa.RecordBatch]:
    content = pa.BufferReader(pa.memory_map(str(path)).read_buffer())
    # A job that was killed leaves half a record at the end.
    with suppress(pa.ArrowInvalid, OSError):
        reader = pa.ipc.open_stream(content)
        check_stamp(reader.schema, path)
        for batch in reader:
            yield batch.select(columns) if columns else batch
    if content.read().strip(b"\0"):  # After a crash, a file may end in zeros.
        raise ReelsiftError(f"{path} is damaged before its end; restore it, or delete it to have the model asked again")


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
            self.callback(sync, self._path)
            file = self.enter_context(pa.OSFile(str(self._path), "wb"))  # Unbuffered.
            self._writer = self.enter_context(pa.ipc.new_stream(file, stamped(batch.schema)))
        self._writer.write_batch(batch)
