"""The frames and embeddings that the stages stored, by `clip_id`."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from reelsift.config.settings import Settings
from reelsift.models.vectors import Vectors, journalled_vectors
from reelsift.storage.packs import PackFiles, all_journals
from reelsift.storage.scans import read_pictures
from reelsift.storage.tables import read_table

COLUMNS = ["clip_id", "video_id", "frames_key", "frames_offset", "still_sizes"]
SIZES_TYPE = pa.list_(pa.int32())


class StoredFrames:
    def __init__(self, packs: list[PackFiles]) -> None:
        self._packs = packs

    @cached_property
    def _places(self) -> pd.DataFrame:
        tables = []
        for number, pack in enumerate(self._packs):
            table = read_table(pack.clips, COLUMNS).to_pandas(types_mapper={SIZES_TYPE: pd.ArrowDtype(SIZES_TYPE)}.get)
            tables.append(table[table["video_id"].isin(pack.roster.sources)].assign(pack=number))
        places = pd.concat(tables) if tables else pd.DataFrame(columns=[*COLUMNS, "pack"])
        return places.drop(columns="video_id").set_index("clip_id")

    def pack_of(self, clip_id: str) -> PackFiles | None:
        return self._packs[self._places.at[clip_id, "pack"]] if clip_id in self._places.index else None

    def stills(self, clip_id: str) -> list[bytes]:
        """The JPEGs; none if they are gone."""
        pack = self.pack_of(clip_id)
        if not (pack and pack.frames and pack.frames.exists()):
            return []
        return read_pictures(
            pack.frames, *(self._places.at[clip_id, name] for name in ("frames_offset", "still_sizes"))
        )

    def vectors(self, settings: Settings, clip_ids: pd.Series) -> Iterator[tuple[NDArray[np.intp], Vectors]]:
        """Positions in `clip_ids` with their embeddings, a part at a time. Clips that have none are left out."""
        return journalled_vectors(settings, all_journals(self._packs), self._places["frames_key"].reindex(clip_ids))
