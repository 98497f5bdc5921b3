"""The frames and embeddings that the stages stored, by `clip_id`."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from reelsift.jobs import candidates
from reelsift.jobs.vectors import Vectors, as_array
from reelsift.planning import fingerprints
from reelsift.planning.plan import Pack, Plan
from reelsift.storage.scans import read_pictures
from reelsift.storage.tables import read_table

COLUMNS = ["clip_id", "video_id", "frames_key", "frames_offset", "still_sizes"]


class Stored:
    def __init__(self, plan: Plan, experiment: str) -> None:
        self._plan, self._experiment = plan, experiment

    @cached_property
    def _places(self) -> pd.DataFrame:
        tables = [pd.DataFrame(columns=[*COLUMNS, "pack"])]
        for number, pack in enumerate(self._plan.packs):
            path = self._plan.layout.output(self._plan.job("score", self._experiment, pack.name))
            if path.exists():  # A later run may be under way.
                table = read_table(path, COLUMNS).to_pandas(types_mapper={pa.list_(pa.int32()): _SIZES}.get)
                tables.append(table[~table["video_id"].isin(pack.retired)].assign(pack=number))
        return pd.concat(tables[1:] or tables).drop(columns="video_id").set_index("clip_id")

    def pack_of(self, clip_id: str) -> Pack | None:
        return self._plan.packs[self._places.at[clip_id, "pack"]] if clip_id in self._places.index else None

    def stills(self, clip_id: str) -> list[bytes]:
        """The JPEGs; none if they are gone."""
        if (pack := self.pack_of(clip_id)) is None:
            return []
        path = self._plan.layout.output(self._plan.job("split", self._experiment, pack.name), "frames")
        offset, sizes = (self._places.at[clip_id, column] for column in ("frames_offset", "still_sizes"))
        return read_pictures(path, offset, sizes) if path.exists() else []

    def vectors(self, clip_ids: pd.Series) -> Iterator[tuple[NDArray[np.intp], Vectors]]:
        """Positions in `clip_ids` with their embeddings, a part at a time. Clips that have none are left out."""
        codes, distinct = pd.factorize(self._places["frames_key"].reindex(clip_ids))
        by_code = np.argsort(codes, kind="stable")  # Exact copies share one journal row.
        starts = np.searchsorted(codes[by_code], np.arange(len(distinct) + 1))
        is_wanted = np.append(np.ones(len(distinct), bool), False)  # The last is for keys that are not asked for.
        model = fingerprints.embedder(self._plan.variants[self._experiment])
        for packs in self._plan.gpu_packs.values():
            for table in candidates.journalled(self._plan, model, packs, ["vector"]):
                found = distinct.get_indexer(table["frames_key"].to_pandas())
                if len(rows := np.flatnonzero(is_wanted[found])):
                    found, first = np.unique(found[rows], return_index=True)
                    is_wanted[found] = False
                    positions = np.concatenate([by_code[starts[code] : starts[code + 1]] for code in found])
                    copies = starts[found + 1] - starts[found]
                    yield positions, as_array(table["vector"])[np.repeat(rows[first], copies)]


_SIZES = pd.ArrowDtype(pa.list_(pa.int32()))
