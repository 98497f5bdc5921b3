"""The clips' files, kept outside any job's outputs so that none is encoded twice."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Self

from reelsift.config.export import Cutting
from reelsift.export.records import Cut, Order
from reelsift.records import Video
from reelsift.storage.files import fingerprint, read_cached_json, size_on_disk, sync, write_json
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

    def get(self, name: str) -> Cut | None:
        """None also if the file was lost, or was edited through one of its links."""
        record = read_cached_json(self.folder / f"{name}.json")
        if record is None:
            return None
        cut = Cut(**record)
        if not cut.left_out and size_on_disk(self.folder / cut.file) != cut.size_bytes:
            return None
        has_lost_stills = cut.frames_key and size_on_disk(self.stills_file(cut.file)) != sum(cut.still_sizes)
        return replace(cut, frames_key="", still_sizes=[]) if has_lost_stills else cut

    def put(self, video: Video, order: Order, cut: Cut, draft: Path) -> None:
        """The record comes last: it is what says that the clip is done."""
        name, cut = self.name(video, order), replace(cut, source_version=source_version(video))
        if not cut.left_out:
            cut = replace(cut, file=f"{name}.mp4")
            (self.folder / video.video_id).mkdir(parents=True, exist_ok=True)
            sync(draft)
            draft.replace(self.folder / cut.file)
        write_json(self.folder / f"{name}.json", asdict(cut))

    def update(self, cut: Cut) -> None:
        write_json((self.folder / cut.file).with_suffix(".json"), asdict(cut))

    def stills_file(self, file: str) -> Path:
        return (self.folder / file).with_suffix(".frames")


def source_version(video: Video) -> str:
    return fingerprint(video.size_bytes, video.mtime_ns, video.checksum)


def unused_files(layout: Layout, cuttings: Iterable[Cutting], videos: Iterable[Video] | None) -> Iterator[Path]:
    """The stored files that were cut with other settings, or from other footage than `videos` if those are given."""
    stores_in_use = {Store.of(layout, cutting).folder for cutting in cuttings}
    by_id = None if videos is None else {video.video_id: video for video in videos}
    for folder in (layout.work / "clips").glob("*/*"):
        if folder.parent not in stores_in_use or (by_id is not None and folder.name not in by_id):
            yield from folder.iterdir()
        elif by_id is not None and by_id[folder.name].status == "ok":
            for record in folder.glob("*.json"):
                if (read_cached_json(record) or {}).get("source_version") not in (
                    None,
                    "",
                    source_version(by_id[folder.name]),
                ):
                    yield from folder.glob(f"{record.stem}.*")
