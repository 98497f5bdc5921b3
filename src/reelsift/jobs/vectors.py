"""The embeddings of clips and of their stills: made once, journalled, and read back."""

import time
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from reelsift.config.settings import Settings
from reelsift.errors import ReelsiftError
from reelsift.jobs.candidates import journalled
from reelsift.jobs.weights import fetched_path
from reelsift.measures.framing import BOX_COLUMNS
from reelsift.planning import fingerprints
from reelsift.planning.plan import Plan
from reelsift.storage.journal import JournalWriter
from reelsift.storage.layout import Job
from reelsift.storage.scans import read_stills

if TYPE_CHECKING:
    from reelsift.models.embedder import Embedder

Vectors = NDArray[np.float16]


class FrameVectors:
    """The embedding journal of a GPU pack, and the model that adds to it. Review and measures use it too."""

    def __init__(self, plan: Plan, settings: Settings, job: Job, folder: str, threads: int) -> None:
        self._plan, self._job, self._threads = plan, job, threads
        self._model = fingerprints.embedder(settings)
        self._folder = Path(folder)
        self.identity = f"{settings.embed.model.partition('@')[0]}@{self._folder.name}"

    @classmethod
    def of_job(cls, plan: Plan, job: Job, threads: int) -> Self:
        return cls(plan, plan.settings_of(job), job, fetched_path(plan, job), threads)

    @cached_property
    def embedder(self) -> "Embedder":
        from reelsift.models.embedder import Embedder

        return Embedder(self._folder, self._threads)

    def of(self, clips: pd.DataFrame) -> Iterator[tuple[list[str], Vectors]]:
        """Keys with their vectors, shaped (clips, stills, width): first those in the journal, then new ones."""
        missing = set(clips["frames_key"])
        for table in journalled(self._plan, self._model, self._plan.packs_of(self._job), ["frames"]):
            for key, frames in zip(table["frames_key"].to_pylist(), as_array(table["frames"]), strict=True):
                if key in missing:
                    missing.remove(key)
                    yield [key], frames[None]
        if missing:
            yield from self.compute(clips[clips["frames_key"].isin(missing)])

    def compute(self, clips: pd.DataFrame) -> Iterator[tuple[list[str], Vectors]]:
        stills = ((read_stills(clip), tuple(getattr(clip, c) for c in BOX_COLUMNS)) for clip in clips.itertuples())
        batches, remaining = self.embedder.embed_clips(stills), iter(clips["frames_key"])
        with JournalWriter(
            self._plan.layout.journal(self._model, self._plan.packs_of(self._job)[0].gpu_pack)
        ) as journal:
            started = time.monotonic()
            for frames in batches:
                keys = [next(remaining) for _ in frames]
                mean = frames.mean(axis=1, dtype=np.float32)
                mean /= np.linalg.norm(mean, axis=1, keepdims=True)
                journal.append(
                    keys,
                    # Time spent for another stage is counted there.
                    time.monotonic() - started if self._job.stage == "embed" else 0,
                    model=[self.identity] * len(keys),
                    vector=_as_column(mean.astype(np.float16)),
                    frames=_as_column(frames),
                )
                started = time.monotonic()
                yield keys, frames


def _as_column(vectors: Vectors) -> pa.Array:
    return pa.FixedShapeTensorArray.from_numpy_ndarray(np.ascontiguousarray(vectors))


def as_array(column: pa.ChunkedArray) -> Vectors:
    return column.combine_chunks().to_numpy_ndarray()


def vectors_of(plan: Plan, experiment: str, keys: pd.Series) -> Vectors:
    """Exact copies share one journal row, and every one of them gets it."""
    codes, distinct = pd.factorize(keys)
    first_row = np.unique(codes, return_index=True)[1]
    vectors: Vectors | None = None
    is_filled = np.zeros(len(distinct), bool)
    for packs in plan.gpu_packs.values():
        for table in journalled(plan, fingerprints.embedder(plan.variants[experiment]), packs, ["vector"]):
            stored, places = as_array(table["vector"]), distinct.get_indexer(table["frames_key"].to_pandas())
            if vectors is None:
                vectors = np.zeros((len(keys), stored.shape[1]), np.float16)
            vectors[first_row[places[places >= 0]]] = stored[places >= 0]
            is_filled[places[places >= 0]] = True
    if vectors is None or not is_filled.all():
        raise ReelsiftError("some embeddings are missing from work/journals; run again with --forcerun embed")
    copies = np.flatnonzero(first_row[codes] != np.arange(len(keys)))
    vectors[copies] = vectors[first_row[codes[copies]]]
    return vectors
