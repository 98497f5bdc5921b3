"""Grouping new videos into packs, each of which is minutes of work for one job."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter

from reelsift.config.settings import Packs
from reelsift.records import Video
from reelsift.storage.catalog import PackFile, is_to_download, listed_as
from reelsift.storage.files import fingerprint

# Rough CPU seconds of probing, splitting and scoring; before the probe, a file's size is all that is known.
SECONDS_PER_VIDEO = 0.2
SECONDS_PER_BYTE = 0.25e-6
LEAST_PACK_SECONDS = {"local": 60, "cluster": 900}
MOST_PACK_SECONDS = 3600
PACKS_WANTED = 100
CPU_PACKS_PER_GPU_PACK = 4
UNUSABLE_PER_PACK = 20_000  # They are only passed along.


def estimated_seconds(videos: int, size_bytes: int) -> float:
    return videos * SECONDS_PER_VIDEO + size_bytes * SECONDS_PER_BYTE


def new_packs(
    videos: list[Video],
    catalog: list[PackFile],
    sizes: Packs,
    on_cluster: bool,
    size_of: Callable[[Video], int] = attrgetter("size_bytes"),
    most_downloaded_bytes: float = math.inf,
    orphaned_journals: Sequence[str] = (),
) -> list[PackFile]:
    """A pack holds local files, or downloads, or videos that are known to be of no use.

    `orphaned_journals` are the GPU packs of pack files that have been lost. They may hold answers about these videos.
    """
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
    first_order = max(time.time_ns(), catalog[-1].order + 1 if catalog else 0)
    packs: list[PackFile] = []
    gpu_pack, packs_in_it, videos_in_it = "", 0, 0
    for order, members in enumerate(groups, first_order):
        before = {pack.name: pack for pack in (latest.get(video.video_id) for video in members) if pack}
        # Named by its content, so that whatever is stored under a name is about these very videos.
        content = fingerprint(list(map(listed_as, members)), sorted(before))
        name = f"{content}-{members[0].video_id if len(members) == 1 else 'pack'}"
        if sizes.gpu_videos:
            is_full = videos_in_it + len(members) > sizes.gpu_videos
        else:
            is_full = packs_in_it >= CPU_PACKS_PER_GPU_PACK
        if is_full or not gpu_pack:
            gpu_pack, packs_in_it, videos_in_it = name, 0, 0
        packs_in_it, videos_in_it = packs_in_it + 1, videos_in_it + len(members)
        earlier = {other for pack in before.values() for other in (pack.gpu_pack, *pack.earlier)}.union(
            orphaned_journals
        )
        size = sum(map(size_of, members)) if members[0].status == "ok" else 0
        packs.append(
            PackFile(
                name=name,
                gpu_pack=gpu_pack,
                earlier=sorted(earlier),
                videos=members,
                size_bytes=size,
                order=order,
                for_cluster=on_cluster,
            )
        )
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
