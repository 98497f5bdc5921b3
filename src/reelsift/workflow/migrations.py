"""Opening what was stored in format 1, in which a video was known by its path."""

from collections import defaultdict
from typing import Any

from reelsift.config.load import variants
from reelsift.config.settings import Settings
from reelsift.records import Video
from reelsift.selection.summary import Totals
from reelsift.sources.known_videos import KnownVideo, KnownVideos
from reelsift.storage.catalog import read_catalog
from reelsift.storage.files import as_json, name_by_content, write_once
from reelsift.storage.layout import Layout
from reelsift.storage.packs import Roster
from reelsift.storage.tables import is_whole_table, read_table
from reelsift.workflow.plan import Pack, Plan

UNCHANGED_STAGES = ("download", "ffprobe", "split", "score", "select")  # Their files have the same places in format 2.


def known_videos(layout: Layout) -> KnownVideos:
    """A folder without that record gets one from its catalog and tables, so that its videos keep their ids."""
    if layout.known_videos.exists():
        return KnownVideos.load(layout.known_videos)
    table = layout.out / "videos.parquet"
    rows = (
        read_table(table, ["video_id", "source", "size_bytes", "checksum"]).to_pylist() if is_whole_table(table) else []
    )
    listed = {row["video_id"]: Video(**row, mtime_ns=0) for row in rows}
    videos = listed | {video.video_id: video for pack in read_catalog(layout) for video in pack.videos}
    local = (video for video in videos.values() if video.source.startswith("/") and video.size_bytes)
    return KnownVideos(_known(video, is_listed=video.video_id in listed or not listed) for video in local)


def _known(video: Video, is_listed: bool) -> KnownVideo:
    """A video of format 1 has no digest. It gets that of the first file with its size and its path, name or time."""
    known = KnownVideo(video.video_id, video.source, video.size_bytes, video.mtime_ns, video.checksum, is_listed)
    if not video.checksum:
        known.released_path, known.released_mtime_ns = video.source, video.mtime_ns
    return known


def plan_from_format_1(content: dict[str, Any], layout: Layout) -> Plan:
    """Enough of a plan to look at the results: the next run makes a new one. It writes the rosters that it names."""
    settings, files = Settings(**content["settings"]), {file.name: file for file in read_catalog(layout)}
    packs = []
    for old in (old for old in content["packs"] if old["name"] in files):
        retired = set(old["retired"])
        sources = [video.video_id for video in files[old["name"]].videos if video.video_id not in retired]
        roster = Roster(
            pack=old["name"],
            gpu_pack=old["gpu_pack"],
            earlier_gpu_packs=old["earlier"],
            sources=sources,
            reference=old["reference"],
            rows=old["rows"],
            decisions=[row for video_id in sources for row in content["decisions"].get(video_id, [])],
        )
        name = name_by_content(stored := as_json(vars(roster)))
        write_once(layout.roster(name), stored)
        counts = {key: old[key] for key in ("name", "gpu_pack", "videos", "size_bytes", "is_remote")}
        packs.append(Pack(**counts, roster=name, roles=name))

    fingerprints: dict[str, dict[str, str]] = defaultdict(dict, {name: {} for name in variants(settings)})
    for stage, keys in content["keys"].items():
        for name, key in keys.items():
            fingerprints[name][stage] = key
    kept_totals = {
        key: content["totals"][key] for key in ("listed_videos", "listed_bytes", "run_videos", "passed_over_files")
    }
    return Plan(
        settings=settings,
        packs=packs,
        totals=Totals(**kept_totals, clip_scale=1, pack_scale=1),
        on_cluster=content["on_cluster"],
        directory=str(layout.out),
        fingerprints=fingerprints,
        keys={stage: content["keys"][stage] for stage in UNCHANGED_STAGES},
    )
