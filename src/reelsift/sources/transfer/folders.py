"""The life of a downloaded source: brought for the jobs that read it, and deleted when the last of them is done."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from reelsift.config.sources import Download
from reelsift.records import Video
from reelsift.sources.transfer.room import Room, size_of
from reelsift.storage.files import read_cached_json
from reelsift.storage.layout import Layout

KEPT_SHARE = 0.5  # Of the budget, for sources that sound or export will probably want.


@dataclass(frozen=True)
class DownloadFolder:
    """Where the sources of a pack lie while a job is waiting to read them."""

    layout: Layout
    settings: Download
    pack: str
    reader: str = ""  # Tells apart the jobs that read the pack again. The splits share one folder.

    @property
    def path(self) -> Path:
        return self.layout.downloads / (f"{self.pack}.{self.reader}" if self.reader else self.pack)

    def bring(self, videos: list[Video]) -> list[Video]:
        """Returns each video with its `copy`, or failed with the cause."""
        from reelsift.sources.transfer.downloader import Downloader

        # Left among the kept ones, a file might be deleted to make room.
        _move((self.layout.kept / Path(video.copy).name for video in videos if video.copy), self.path)
        locations = (read_cached_json(self.layout.locations(self.pack)) or {}).get("addresses", {})
        room = Room(self.layout, self.path, self.settings)
        return Downloader(self.settings, self.path, self.layout.sources, room, locations).fetch(videos)

    def release(self, wanted_again: Iterable[Video] = ()) -> None:
        """Deletes the sources, but keeps those that are `wanted_again` for as long as there is room."""
        if not self.path.exists():
            return
        if self.settings.keep:
            _move(list(self.path.glob("*")), self.layout.sources)
        room = self.settings.budget_gb * 1e9 * KEPT_SHARE - size_of(self.layout.kept)
        for video in wanted_again:
            room -= video.size_bytes
            if video.copy and room >= 0:
                _move([self.path / Path(video.copy).name], self.layout.kept)
        shutil.rmtree(self.path, ignore_errors=True)


def kept_copy(layout: Layout, video: Video) -> Video:
    """With the `path` that it has under `download.keep`."""
    return replace(video, copy=str(layout.sources / Path(video.copy).name)) if video.copy else video


def sweep_downloads(layout: Layout, settings: Download, packs_in_use: set[str]) -> None:
    """Frees the downloads of all other packs, and the kept ones too if no pack is in use."""
    for folder in layout.downloads.glob("*"):
        if folder != layout.kept and folder.name.partition(".")[0] not in packs_in_use:
            if settings.keep:
                _move([path for path in folder.glob("*") if path.is_file()], layout.sources)
            shutil.rmtree(folder)
    if not packs_in_use:
        shutil.rmtree(layout.kept, ignore_errors=True)


def _move(paths: Iterable[Path], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for path in paths:
        with suppress(FileNotFoundError):  # Two jobs may end at once.
            path.rename(folder / path.name)
