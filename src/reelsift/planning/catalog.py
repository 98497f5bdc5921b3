"""The catalog: pack files that never change. New, changed and retried videos are appended, and the latest row wins."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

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


@dataclass(frozen=True)
class PackFile:
    name: str
    gpu_pack: str
    earlier: list[str]  # GPU packs that held some of these videos before: their answers still count.
    videos: list[Video]


def read_catalog(layout: Layout) -> list[PackFile]:
    return [read_pack(layout, path.stem) for path in sorted(layout.catalog.glob("[0-9]*.json"))]


def read_pack(layout: Layout, name: str) -> PackFile:
    content = read_json(layout.catalog / f"{name}.json")
    return PackFile(name, content["gpu_pack"], content["earlier"], [Video(*row) for row in content["videos"]])


def write_pack(layout: Layout, pack: PackFile) -> None:
    rows = [(video.video_id, video.source, video.size_bytes, video.mtime_ns) for video in pack.videos]
    write_json(
        layout.catalog / f"{pack.name}.json", {"gpu_pack": pack.gpu_pack, "earlier": pack.earlier, "videos": rows}
    )


def estimated_seconds(videos: int, size_bytes: int) -> float:
    return videos * SECONDS_PER_VIDEO + size_bytes * SECONDS_PER_BYTE


def new_packs(videos: list[Video], catalog: list[PackFile], sizes: Packs, on_cluster: bool) -> list[PackFile]:
    latest = {video.video_id: pack for pack in catalog for video in pack.videos}
    first_serial = int(catalog[-1].name[:7]) + 1 if catalog else 0
    packs: list[PackFile] = []
    gpu_pack, packs_in_it, videos_in_it = "", 0, 0
    for serial, members in enumerate(_group(videos, sizes, on_cluster), first_serial):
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
        packs.append(PackFile(name, gpu_pack, earlier, members))
    return packs


def _group(videos: list[Video], sizes: Packs, on_cluster: bool) -> Iterator[list[Video]]:
    costs = [estimated_seconds(1, video.size_bytes) for video in videos]
    least = LEAST_PACK_SECONDS["cluster" if on_cluster else "local"]
    target = min(max(sum(costs) / PACKS_WANTED, least), MOST_PACK_SECONDS)
    target = math.inf if sizes.cpu_videos else sum(costs) / max(1, round(sum(costs) / target))
    most = min(sizes.cpu_videos or math.inf, sizes.gpu_videos or math.inf)
    members: list[Video] = []
    seconds = 0.0
    for video, cost in zip(videos, costs, strict=True):
        if members and (len(members) >= most or seconds + cost / 2 > target):
            yield members
            members, seconds = [], 0.0
        members.append(video)
        seconds += cost
    if members:
        yield members
