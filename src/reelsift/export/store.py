"""The clips' files, kept outside any job's outputs so that none is encoded twice."""

import shutil
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Self

from reelsift.config.export import Cutting
from reelsift.export.records import Cut, Order
from reelsift.records import Video
from reelsift.storage.files import fingerprint, read_json, write_json
from reelsift.storage.layout import Layout

CUT_VERSION = 1  # To be raised when a change in the code changes the clips' files.


def cutting_key(cutting: Cutting) -> str:
    return fingerprint(CUT_VERSION, cutting.cutting.model_dump())


@dataclass(frozen=True)
class Store:
    folder: Path

    @classmethod
    def of(cls, layout: Layout, cutting: Cutting) -> Self:
        return cls(layout.work / "clips" / cutting_key(cutting))

    def name(self, video: Video, order: Order) -> str:
        version = fingerprint(
            order.clip_id, video.size_bytes, video.mtime_ns, video.checksum, order.picture, order.overlays
        )
        return f"{video.video_id}/{order.start_frame}-{order.end_frame}-{version}"

    def get(self, video: Video, order: Order) -> Cut | None:
        """None also if the file was lost, or was edited through one of its links."""
        try:
            cut = Cut(**read_json(self.folder / f"{self.name(video, order)}.json"))
            return cut if cut.left_out or self.is_intact(cut.file, cut.size_bytes) else None
        except FileNotFoundError:
            return None

    def is_intact(self, file: str, size_bytes: int) -> bool:
        return (self.folder / file).exists() and (self.folder / file).stat().st_size == size_bytes

    def put(self, video: Video, order: Order, cut: Cut, draft: Path) -> None:
        """The record comes last: it is what says that the clip is done."""
        name = self.name(video, order)
        if not cut.left_out:
            cut = replace(cut, file=f"{name}.mp4")
            (self.folder / video.video_id).mkdir(parents=True, exist_ok=True)
            draft.replace(self.folder / cut.file)
        write_json(self.folder / f"{name}.json", asdict(cut))

    def update(self, cut: Cut) -> None:
        write_json((self.folder / cut.file).with_suffix(".json"), asdict(cut))

    def stills_file(self, file: str) -> Path:
        return (self.folder / file).with_suffix(".frames")


def free_unused_stores(layout: Layout, in_use: Iterable[Cutting], dry_run: bool) -> int:
    """Deletes the clips that were cut with other settings, and returns the bytes that no export still links to."""
    kept = {Store.of(layout, cutting).folder for cutting in in_use}
    freed = 0
    for folder in set((layout.work / "clips").glob("*")) - kept:
        freed += sum(stat.st_size for stat in map(Path.stat, folder.glob("*/*")) if stat.st_nlink == 1)
        if not dry_run:
            shutil.rmtree(folder)
    return freed
