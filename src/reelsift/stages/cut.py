"""cut: encodes those of a pack's selected clips that the store lacks."""

import shutil
from pathlib import Path

import cv2

from reelsift.config.settings import Settings
from reelsift.errors import BadVideo
from reelsift.export.cutting.cutter import cut_video
from reelsift.export.orders import lacks_stills, order_of
from reelsift.export.records import Order
from reelsift.export.stills import add_stills
from reelsift.export.store import Store
from reelsift.records import Video
from reelsift.stages.assignments import read_shares
from reelsift.stages.refetch import at_hand
from reelsift.stages.stage import Experiment, Resources, Scope, Stage, Workload
from reelsift.storage.files import read_cached_json, read_json, write_json
from reelsift.storage.layout import Layout
from reelsift.storage.packs import Roster
from reelsift.storage.scans import read_videos
from reelsift.video.isolation import run_isolated


def _resources(workload: Workload) -> Resources:
    """A job that runs out of time keeps the clips that it has finished."""
    on_gpu = workload.settings.export.encoder == "nvenc"
    threads = workload.cluster.gpu_threads if on_gpu else workload.cluster.cpu_threads
    minutes = 30 + workload.size_bytes / 3e6 / threads
    return Resources(threads=threads, mem_mb=2000 + 1000 * threads, minutes=minutes, gpu=on_gpu, local_cores="share")


def _is_whole(receipt: Path, layout: Layout) -> bool:
    """A video that could not be cut was readable once, so the next run tries again."""
    content = read_cached_json(receipt)
    return content is not None and not content["faults"]


STAGE = Stage(name="cut", scope=Scope.CPU_PACK, resources=_resources, is_whole=_is_whole)


def run(
    orders_file: Path,
    scans_files: list[Path],
    refetched_files: list[Path],
    roster: Roster,
    store: Store,
    experiments: list[Experiment],
    threads: int,
    *,
    receipt: Path,
) -> None:
    """The receipt has the cause for each video that could not be cut."""
    settings = {experiment.name: experiment.settings for experiment in experiments}
    orders = read_shares([orders_file])
    videos = readable_videos(scans_files, roster)
    missing: dict[Video, list[Order]] = {}
    for clip in orders.drop_duplicates("stored_as").to_dict("records"):
        if not store.get(clip["stored_as"]):
            order = order_of(clip, settings[clip["experiment"]].export.cutting)
            missing.setdefault(videos[clip["video_id"]], []).append(order)

    scratch = receipt.with_suffix(".parts")
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)
    _encode(missing, at_hand(list(missing), refetched_files), store, experiments[0].settings, scratch, threads)
    for experiment, name in zip(orders["experiment"], orders["stored_as"], strict=True):
        if (cut := store.get(name)) and lacks_stills(cut, settings[experiment].export):
            add_stills(store, cut)
    write_json(receipt, {"faults": {path.stem: read_json(path)["cause"] for path in scratch.glob("*.json")}})
    shutil.rmtree(scratch)


def readable_videos(scans_files: list[Path], roster: Roster) -> dict[str, Video]:
    """By id. Experiments may have split the pack in different ways, and any of these will do."""
    scanned = (video for path in scans_files for video in read_videos(path))
    return {video.video_id: roster.located(video) for video in scanned if video.status == "ok"}


def _encode(
    missing: dict[Video, list[Order]],
    sources: list[Video],
    store: Store,
    settings: Settings,
    scratch: Path,
    threads: int,
) -> None:
    cv2.setNumThreads(1)
    pixels = {video: _pixels(video, orders) for video, orders in missing.items()}
    total, source_of = sum(pixels.values()), dict(zip(missing, sources, strict=True))

    def note(video: Video, fault: BadVideo) -> None:
        print(f"{video.video_id}: {fault}", flush=True)
        write_json(scratch / f"{video.video_id}.json", {"cause": str(fault)})

    def work(video: Video) -> None:
        share, source = max(1, round(threads * pixels[video] / total)), source_of[video]
        try:
            if source.status != "ok":
                raise BadVideo(source.reason)
            for order, record, draft in cut_video(source, missing[video], settings.export.cutting, scratch, share):
                store.put(video, order, record, draft)
        except BadVideo as fault:
            note(video, fault)

    largest_first = sorted(missing, key=lambda video: -pixels[video])
    for video, fault in run_isolated(work, largest_first, threads, settings.split.stall_seconds):
        note(video, fault)


def _pixels(video: Video, orders: list[Order]) -> int:
    return sum(order.end_frame - order.start_frame for order in orders) * (video.width or 1) * (video.height or 1)
