"""What the checkpoint writes: which packs need a job, and for each pack its own share of a run-wide table."""

import shutil
import time
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
import pyarrow as pa

from reelsift.records import Video
from reelsift.storage.files import read_cached_json, size_on_disk, write_json
from reelsift.storage.journal import is_nothing_lost
from reelsift.storage.layout import Layout
from reelsift.storage.scans import write_video_list
from reelsift.storage.tables import read_table, write_table

Jobs = dict[str, dict[str, dict[str, int]]]  # Stage → pack → counts that size the job.


class AssignmentWriter:
    def __init__(self, index: Path, shares: Path) -> None:
        self._index, self._shares = index, shares
        self._jobs: Jobs = defaultdict(dict)
        self.journals: dict[str, int] = {}  # The sizes of those whose answers made a job needless.
        # Snakemake takes an input with the same bytes for an old one, and would not run a job that is assigned again.
        self._written_ns = str(time.time_ns())
        shutil.rmtree(shares, ignore_errors=True)
        shares.mkdir(parents=True)

    def add_job(self, stage: str, pack: str, **counts: int) -> None:
        self._jobs[stage][pack] = counts

    def add_share(self, pack: str, rows: pd.DataFrame) -> None:
        table = pa.Table.from_pandas(rows, preserve_index=False)
        noted = table.replace_schema_metadata({**table.schema.metadata, "written_ns": self._written_ns})
        write_table(self._shares / f"{pack}.parquet", noted)

    def add_refetch(self, pack: str, videos: Iterable[Video], subtitle_urls: Iterable[str] = ()) -> None:
        path = self._shares / f"{pack}.json"
        write_video_list(path, videos, subtitle_urls=sorted(subtitle_urls), written_ns=self._written_ns)
        self.add_job("refetch", pack)

    def finish(self) -> None:
        shares = {path.name: path.stat().st_size for path in self._shares.iterdir()}
        content = {"jobs": self._jobs, "shares": shares, "journals": self.journals, "written_ns": self._written_ns}
        write_json(self._index, content)


def gpu_wildcard(gpu_pack: str) -> str:
    """A GPU pack has the name of its first CPU pack, so its jobs need another."""
    return f"{gpu_pack}-gpu"


def read_shares(paths: Iterable[Path]) -> pd.DataFrame:
    return pd.concat([read_table(path).to_pandas() for path in paths], ignore_index=True)


def is_whole_assignment(index: Path, layout: Layout) -> bool:
    content, shares = read_cached_json(index), index.with_suffix(".shares")
    if content is None or not is_nothing_lost(layout.journals, content["journals"]):
        return False
    return all(size_on_disk(shares / name) == size for name, size in content["shares"].items())
