"""The catalog: pack files that never change. New, changed and retried videos are appended, and the latest row wins."""

from dataclasses import dataclass, fields
from operator import attrgetter
from pathlib import Path
from typing import Any

from reelsift.addresses import scheme_of
from reelsift.records import Video
from reelsift.storage.files import read_cached_json, read_json, write_json
from reelsift.storage.layout import Layout

_NAMES = [field.name for field in fields(Video)]
_LISTED = _NAMES[: _NAMES.index("spans") + 1]
_listed_fields = attrgetter(*_LISTED)
# All that makes a listed video the one that it is. Where a local file lies is not among it.
listed_as = attrgetter(*(name for name in _LISTED if name != "source"))


@dataclass(frozen=True, kw_only=True)
class PackFile:
    name: str
    gpu_pack: str
    earlier: list[str]  # GPU packs that held some of these videos before: their answers still count.
    videos: list[Video]
    size_bytes: int  # With guesses for the downloads whose size is not known.
    order: int  # A later pack has a higher one.
    for_cluster: bool = True  # Otherwise it was sized for one machine.

    @property
    def is_remote(self) -> bool:
        return is_to_download(self.videos[0])


def is_to_download(video: Video) -> bool:
    return video.status == "ok" and bool(scheme_of(video.source))


def read_catalog(layout: Layout) -> list[PackFile]:
    """Oldest first. A damaged pack file is left out, so its videos are packed again."""
    found = ((path, read_cached_json(path)) for path in layout.catalog.glob("[!.]*.json"))
    return sorted((_as_pack(path, content) for path, content in found if content), key=attrgetter("order"))


def read_pack(path: Path) -> PackFile:
    return _as_pack(path, read_json(path))


def write_pack(layout: Layout, pack: PackFile) -> None:
    content = {name: value for name, value in vars(pack).items() if name != "name"}
    write_json(layout.pack(pack.name), content | {"videos": list(map(_listed_fields, pack.videos))})


def _as_pack(path: Path, content: dict[str, Any]) -> PackFile:
    if "order" not in content:  # Format 1 numbered its packs in their names.
        content["order"] = int(path.stem.partition("-")[0])
    content["videos"] = [Video(*row) for row in content["videos"]]
    return PackFile(name=path.stem, **content)
