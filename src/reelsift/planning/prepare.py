"""Makes a run's plan from its settings and from what earlier runs left."""

import hashlib
from dataclasses import replace
from pathlib import Path

from reelsift.config.load import variants
from reelsift.config.settings import Settings
from reelsift.errors import ReelsiftError
from reelsift.human.collect import by_video, collect
from reelsift.planning import fingerprints
from reelsift.planning.catalog import PackFile, new_packs, read_catalog
from reelsift.planning.plan import Pack, Plan, Totals
from reelsift.records import Video
from reelsift.sources import list_videos
from reelsift.storage.layout import Job, Layout
from reelsift.storage.scans import read_videos
from reelsift.verdicts.bounds import check_columns, video_filter_reason

MAX_VIDEOS = 5_000_000


def make_plan(settings: Settings, on_cluster: bool) -> tuple[Plan, list[PackFile]]:
    """The plan, and the packs to append to the catalog before it runs. Writes nothing."""
    if not settings.sources:
        raise ReelsiftError("there is nothing to do: name a file, a folder or a glob, or set `sources`")
    experiments = list(variants(settings).values())
    for experiment in experiments:
        check_columns(experiment)
    layout = Layout(Path(settings.out))
    listing = list_videos(settings.sources, layout.own_folders)
    if len(listing.videos) > MAX_VIDEOS:
        raise ReelsiftError(f"{len(listing.videos):,} videos are above the limit of {MAX_VIDEOS:,} for one run")
    sources = _sample(listing.videos, settings.sample)
    reference = list_videos(settings.dedup.reference, layout.own_folders).videos
    wanted = sources | reference

    catalog = read_catalog(layout)
    latest = {video.video_id: (pack.name, video) for pack in catalog for video in pack.videos}
    current = {key: name for key, (name, video) in latest.items() if wanted.get(key) == video}
    for name in set(current.values()):
        for video in _to_try_again(layout, name, experiments, reference):
            if current.get(video.video_id) == name:
                del current[video.video_id]
    appended = new_packs([v for key, v in wanted.items() if key not in current], catalog, settings.packs, on_cluster)
    current |= {video.video_id: pack.name for pack in appended for video in pack.videos}

    packs = []
    for file in catalog + appended:
        ids = [video.video_id for video in file.videos]
        if live := {key for key in ids if current.get(key) == file.name}:
            pack = Pack(
                file.name, file.gpu_pack, file.earlier, len(ids), sum(v.size_bytes for v in file.videos), [], []
            )
            retired = [key for key in ids if key not in live or key not in sources]
            packs.append(replace(pack, retired=retired, reference=[k for k in ids if k in live and k in reference]))
    listed_bytes, run_bytes = (sum(video.size_bytes for video in group.values()) for group in (listing.videos, sources))
    totals = Totals(len(listing.videos), listed_bytes, len(sources), run_bytes, listing.passed_over)
    return Plan(settings, packs, totals, on_cluster, by_video(collect(layout, settings.decisions))), appended


def _sample(videos: dict[str, Video], count: int | None) -> dict[str, Video]:
    """Random, but the same every time, and part of every larger sample."""
    if count is None:
        return videos
    chosen = set(sorted(videos, key=lambda key: hashlib.sha256(key.encode()).digest())[:count])
    return {key: video for key, video in videos.items() if key in chosen}


def _to_try_again(layout: Layout, pack: str, experiments: list[Settings], reference: dict[str, Video]) -> list[Video]:
    """Videos that met a passing fault, or that were not decoded because of a bound that has since been loosened."""
    again = []
    for key in {fingerprints.split(settings) for settings in experiments}:
        bounds = [settings.videos for settings in experiments if fingerprints.split(settings) == key]
        scans = layout.output(Job("split", key, pack))
        for video in read_videos(scans) if scans.exists() else []:
            if video.retry or (
                video.status == "filtered"
                and (video.video_id in reference or not all(video_filter_reason(video, bound) for bound in bounds))
            ):
                again.append(video)
    return again
