"""The embeddings of clips and of their stills: made once, journalled, and read back."""

import time
from collections import deque
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from reelsift.config.settings import Settings
from reelsift.errors import ReelsiftError
from reelsift.models.hub import ModelFiles
from reelsift.models.journal_names import embed_journal
from reelsift.storage.journal import Journals, JournalWriter
from reelsift.video.bars import Box
from reelsift.video.stored_clip import StoredClip, clips_of

if TYPE_CHECKING:
    import pandas as pd

    from reelsift.models.embedder import Embedder

Vectors = NDArray[np.float16]


def embedder_files(settings: Settings) -> ModelFiles:
    return ModelFiles(settings.embed.model, holds="open_clip_config.json")


class FrameVectors:
    """The embedding journal of a GPU pack, and the model that adds to it. Review and measures use it too."""

    def __init__(self, settings: Settings, journals: Journals, model_path: str, threads: int) -> None:
        self._journals, self._journal = journals, embed_journal(settings)
        self._model_path, self._threads = model_path, threads
        self.identity = embedder_files(settings).identity(model_path)

    @cached_property
    def embedder(self) -> "Embedder":
        from reelsift.models.embedder import Embedder

        return Embedder(Path(self._model_path), self._threads)

    def of(self, clips: "pd.DataFrame") -> Iterator[tuple[list[str], Vectors]]:
        """Each `frames_key` with its vectors, shaped (clips, stills, width): first the journal's, then new ones."""
        missing = set(clips["frames_key"])
        for table in self._journals.tables(self._journal, ["frames"]):
            for key, frames in zip(table["frames_key"].to_pylist(), as_array(table["frames"]), strict=True):
                if key in missing:
                    missing.remove(key)
                    yield [key], frames[None]
        if missing:
            # The time is counted with the review or the measure that asked.
            yield from self.compute(clips_of(clips[clips["frames_key"].isin(missing)]), counts_time=False)

    def compute(self, clips: Iterable[StoredClip], counts_time: bool = True) -> Iterator[tuple[list[str], Vectors]]:
        waiting_keys: deque[str] = deque()

        def pictures() -> Iterator[tuple[list[bytes], Box]]:
            for clip in clips:
                waiting_keys.append(clip.columns["frames_key"])
                yield clip.jpegs, clip.box

        batches = self.embedder.embed_clips(pictures())
        with JournalWriter(self._journals.folder(self._journal)) as journal:
            started = time.monotonic()
            for frames in batches:
                keys = [waiting_keys.popleft() for _ in frames]
                mean = frames.mean(axis=1, dtype=np.float32)
                mean /= np.linalg.norm(mean, axis=1, keepdims=True)
                journal.append(
                    keys,
                    time.monotonic() - started if counts_time else 0,
                    model=[self.identity] * len(keys),
                    vector=as_column(mean.astype(np.float16)),
                    frames=as_column(frames),
                )
                started = time.monotonic()
                yield keys, frames


def as_column(vectors: Vectors) -> pa.Array:
    return pa.FixedShapeTensorArray.from_numpy_ndarray(np.ascontiguousarray(vectors))


def as_array(column: pa.ChunkedArray) -> Vectors:
    return column.combine_chunks().to_numpy_ndarray()


def journalled_vectors(
    settings: Settings, journals: Iterable[Journals], keys: "pd.Series"
) -> Iterator[tuple[NDArray[np.intp], Vectors]]:
    """Positions in `keys` with their clips' vectors, a part at a time. Keys that have no vector are left out."""
    codes, distinct = keys.factorize()
    by_code = np.argsort(codes, kind="stable")  # Exact copies share one key, and so one row of the journal.
    starts = np.searchsorted(codes[by_code], np.arange(len(distinct) + 1))
    is_wanted = np.append(np.ones(len(distinct), bool), False)  # The last is for keys that are not asked for.
    for table in (table for own in journals for table in own.tables(embed_journal(settings), ["vector"])):
        found = distinct.get_indexer(table["frames_key"].to_pandas())
        if len(rows := np.flatnonzero(is_wanted[found])):
            found, first = np.unique(found[rows], return_index=True)
            is_wanted[found] = False
            copies = starts[found + 1] - starts[found]
            copy_number = np.arange(copies.sum()) - np.repeat(copies.cumsum() - copies, copies)
            positions = by_code[np.repeat(starts[found], copies) + copy_number]
            yield positions, as_array(table["vector"])[np.repeat(rows[first], copies)]


def vectors_of(settings: Settings, journals: Iterable[Journals], keys: "pd.Series") -> Vectors:
    """A vector for each of `keys`, in order."""
    vectors, filled = np.empty((0, 0), np.float16), 0
    for positions, part in journalled_vectors(settings, journals, keys):
        if not filled:
            vectors = np.empty((len(keys), part.shape[1]), np.float16)
        vectors[positions] = part
        filled += len(positions)
    if filled < len(keys):
        raise ReelsiftError("embeddings were deleted from work/journals during the run; run again to make them anew")
    return vectors
