"""Finding clips by words, by what a text describes, and by likeness to a clip."""

import threading
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from reelsift.models.vectors import embedder_files
from reelsift.records import Floats
from reelsift.reports.results import Results
from reelsift.reports.stored_frames import StoredFrames
from reelsift.storage.files import read_cached_json

if TYPE_CHECKING:
    from reelsift.models.embedder import Embedder

MOST_FOUND = 200
TEXT_COLUMNS = (
    "clip_id", "source", "caption", "title", "verdict", "reason", "review_reason", "tags", "speech", "subtitles",
    "ocr_text",
)  # fmt: skip


class Search:
    def __init__(self, results: Results, stored: StoredFrames) -> None:
        self._results, self._clips, self._stored = results, results.clips, stored
        self._embedder: Embedder | None = None
        self._loading = threading.Lock()

    def by_words(self, text: str) -> list[str]:
        """The clips whose texts hold every word."""
        columns = [self._clips[name].astype("str") for name in TEXT_COLUMNS if name in self._clips]
        found = pd.Series(True, self._clips.index)
        for word in text.split():
            found &= found.index.isin(
                np.concatenate([c.index[c.str.contains(word, case=False, regex=False)] for c in columns])
            )
        return self._clips["clip_id"][found].head(MOST_FOUND).tolist()

    @property
    def _model_path(self) -> str:
        """Where the run found the model, so that a host without internet need not ask for it."""
        files, layout = embedder_files(self._results.settings), self._results.layout
        note = read_cached_json(layout.fetch_note(files.key))
        return note["path"] if note and Path(note["path"]).exists() else files.fetch(layout.weights)

    def by_meaning(self, text: str) -> list[str]:
        """Loads the embedding model at the first call."""
        with self._loading:
            if self._embedder is None:
                from reelsift.models.embedder import Embedder

                self._embedder = Embedder(Path(self._model_path), threads=1)
        return self._nearest(self._embedder.embed_texts([text])[0])

    def similar_to(self, clip_id: str) -> list[str]:
        """By embedding, or by dHash for a clip that has none."""
        for _, vectors in self._stored.vectors(self._results.settings, pd.Series([clip_id])):
            return self._nearest(vectors[0].astype(np.float32))
        hashes = np.frombuffer(bytes.fromhex("".join(self._clips["dhash"])), np.uint8).reshape(len(self._clips), -1)
        own = hashes[(self._clips["clip_id"] == clip_id).to_numpy()]
        return self._best(-np.bitwise_count(hashes ^ own).sum(axis=1, dtype=np.float32))

    def _nearest(self, wanted: Floats) -> list[str]:
        likeness = np.full(len(self._clips), -np.inf, np.float32)
        for rows, vectors in self._stored.vectors(self._results.settings, self._clips["clip_id"]):
            likeness[rows] = vectors.astype(np.float32) @ wanted
        return self._best(likeness)

    def _best(self, likeness: Floats) -> list[str]:
        rows = np.argsort(-likeness, kind="stable")[:MOST_FOUND]
        return self._clips["clip_id"].take(rows[np.isfinite(likeness[rows])]).tolist()
