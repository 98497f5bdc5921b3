"""An experiment's published tables, as the pages read them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from reelsift.config.settings import Settings
from reelsift.reports import thresholds
from reelsift.storage.files import read_json
from reelsift.storage.layout import Layout
from reelsift.storage.packs import PackFiles
from reelsift.storage.tables import read_table

VERDICTS = ("selected", "review", "duplicate", "rejected")


@dataclass(kw_only=True)
class Results:
    experiment: str
    settings: Settings
    layout: Layout
    folder: Path  # It holds the tables.
    packs: list[PackFiles]  # They hold the frames.

    @cached_property
    def summary(self) -> dict[str, Any]:
        return read_json(self.folder / "summary.json")

    @cached_property
    def clips(self) -> pd.DataFrame:
        """Shuffled: the first rows of any part of it are a random sample of that part."""
        return shuffled(self._table("clips"), "clip_id")

    @cached_property
    def videos(self) -> pd.DataFrame:
        return shuffled(self._table("videos"), "video_id")

    @cached_property
    def shots(self) -> pd.DataFrame:
        return self._table("shots", ["video_id", "start_s", "end_s"])

    @cached_property
    def limits(self) -> list[thresholds.Limit]:
        return thresholds.limits(self.clips, self.settings)

    def first(self, which: pd.Series, count: int) -> pd.DataFrame:
        """A random sample of the clips marked, without a copy of them all."""
        return self.clips.take(which.to_numpy(bool).nonzero()[0][:count])

    def forget_tables(self) -> None:
        """Frees their memory. They are read again if they are asked for."""
        for name in ("clips", "videos", "shots"):
            vars(self).pop(name, None)

    def _table(self, name: str, columns: list[str] | None = None) -> pd.DataFrame:
        return read_table(self.folder / f"{name}.parquet", columns).to_pandas()


def shuffled(table: pd.DataFrame, key: str) -> pd.DataFrame:
    """By a hash of the key, so that every run and every experiment shows the same rows where it can."""
    order = pd.util.hash_array(table[key].to_numpy(object), categorize=False).argsort(kind="stable")
    return table.take(order).reset_index(drop=True)
