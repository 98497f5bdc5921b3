"""The catalog: pack files that never change. New, changed and retried videos are appended, and the latest row wins."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from operator import attrgetter

from reelsift.addresses import scheme_of
from reelsift.config.settings import Packs
from reelsift.records import Video
from reelsift.storage.files import read_json, write_json
from reelsift.storage.layout import Layout

# Rough CPU seconds of probing, splitting and scoring; before the probe, a file's size is all that is known.
SECONDS_PER_VIDEO = 0.2
SECONDS_PER_BYTE = 0.25e-6
LEAST_PACK_SECONDS = {"local": 60, "cluster": 900}
MOST_PACK_SECONDS = 3600
PACKS_WANTED = 100
CPU_PACKS_PER_GPU_PACK = 4
UNUSABLE_PER_PACK = 20_000  # They are only passed along.

_NAMES = [field.name for field in fields(Video)]
_listed_fields = attrgetter(*_NAMES[: _NAMES.index("spans") + 1])


@dataclass(frozen=True)
class PackFile:
    name: str
    gpu_pack: str
    earlier: list[str]  # GPU packs that held some of these videos before: their answers still count.
    videos: list[Video]
    size_bytes: int  # With guesses for the downloads whose size is not known.

    @property
    def is_remote(self) -> bool:
        return is_to_download(self.videos[0])


def is_to_download(video: Video) -> bool:
    return video.status == "ok" and bool(scheme_of(video.source))


def read_catalog(layout: Layout) -> list[PackFile]:
    return [read_pack(layout, path.stem) for path in sorted(layout.catalog.glob("[0-9]*.json"))]


def read_pack(layout: Layout, name: str) -> PackFile:
    content = read_json(layout.catalog / f"{name}.json")
    videos = [Video(*row) for row in content["videos"]]
    return PackFile(name, content["gpu_pack"], content["earlier"], videos, content["size_bytes"])


def write_pack(layout: Layout, pack: PackFile) -> None:
    content = {"gpu_pack": pack.gpu_pack, "earlier": pack.earlier, "size_bytes": pack.size_bytes}
    write_json(layout.catalog / f"{pack.name}.json", content | {"videos": list(map(_listed_fields, pack.videos))})


def estimated_seconds(videos: int, size_bytes: int) -> float:
    return videos * SECONDS_PER_VIDEO + size_bytes * SECONDS_PER_BYTE


def new_packs(
    videos: list[Video],
    catalog: list[PackFile],
    sizes: Packs,
    on_cluster: bool,
    size_of: Callable[[Video], int] = attrgetter("size_bytes"),
    most_downloaded_bytes: float = math.inf,
) -> list[PackFile]:
    """A pack holds local files, or downloads, or videos that are known to be of no use."""
    local, remote = (
        [v for v in videos if v.status == "ok" and is_to_download(v) == wanted] for wanted in (False, True)
    )
    unusable = [video for video in videos if video.status != "ok"]
    groups = [
        *_group(local, size_of, sizes, on_cluster, math.inf),
        *_group(remote, size_of, sizes, on_cluster, most_downloaded_bytes),
        *(unusable[start : start + UNUSABLE_PER_PACK] for start in range(0, len(unusable), UNUSABLE_PER_PACK)),
    ]
    latest = {video.video_id: pack for pack in catalog for video in pack.videos}
    first_serial = int(catalog[-1].name[:7]) + 1 if catalog else 0
    packs: list[PackFile] = []
    gpu_pack, packs_in_it, videos_in_it = "", 0, 0
    for serial, members in enumerate(groups, first_serial):
        name = f"{serial:07d}-{members[0].video_id if len(members) == 1 else 'pack'}"
        if sizes.gpu_videos:
            is_full = videos_in_it + len(members) > sizes.gpu_videos
        else:
            is_full = packs_in_it >= CPU_PACKS_PER_GPU_PACK
        if is_full or not gpu_pack:
            gpu_pack, packs_in_it, videos_in_it = name, 0, 0
        packs_in_it, videos_in_it = packs_in_it + 1, videos_in_it + len(members)
        before = [latest[video.video_id] for video in members if video.video_id in latest]
        earlier = sorted({other for pack in before for other in (pack.gpu_pack, *pack.earlier)})
        size = sum(map(size_of, members)) if members[0].status == "ok" else 0
        packs.append(PackFile(name, gpu_pack, earlier, members, size))
    return packs


def _group(
    videos: list[Video], size_of: Callable[[Video], int], sizes: Packs, on_cluster: bool, most_bytes: float
) -> Iterator[list[Video]]:
    costs = [estimated_seconds(1, size_of(video)) for video in videos]
    least = LEAST_PACK_SECONDS["cluster" if on_cluster else "local"]
    target = min(max(sum(costs) / PACKS_WANTED, least), MOST_PACK_SECONDS)
    target = math.inf if sizes.cpu_videos else sum(costs) / max(1, round(sum(costs) / target))
    most = min(sizes.cpu_videos or math.inf, sizes.gpu_videos or math.inf)
    members: list[Video] = []
    seconds = size = 0.0
    for video, cost in zip(videos, costs, strict=True):
        if members and (len(members) >= most or seconds + cost / 2 > target or size + size_of(video) > most_bytes):
            yield members
            members, seconds, size = [], 0.0, 0.0
        members.append(video)
        seconds, size = seconds + cost, size + size_of(video)
    if members:
        yield members
