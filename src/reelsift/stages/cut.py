"""cut: encodes those of a pack's selected clips that the store lacks, and lists what it then holds for the pack."""

import json
import shutil
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import cv2
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from reelsift.config.export import Cutting
from reelsift.errors import BadVideo
from reelsift.export.cutting.cutter import cut_video
from reelsift.export.records import Cut, Order
from reelsift.export.samples import MUCH_SHORTENED
from reelsift.export.stills import add_stills
from reelsift.export.store import Store
from reelsift.jobs import candidates
from reelsift.jobs.downloads import at_hand, release
from reelsift.measures.framing import BOX_COLUMNS
from reelsift.planning.plan import Plan
from reelsift.records import Video
from reelsift.storage.files import read_json, write_json
from reelsift.storage.layout import Job
from reelsift.storage.scans import arrow_type
from reelsift.storage.tables import check_stamp, table_of, write_table
from reelsift.video.isolation import run_isolated

SCHEMA = pa.schema([("experiment", pa.string()), *arrow_type(Cut)])
ORDER_COLUMNS = ["clip_id", "start_frame", "end_frame", "start_s", "end_s"]


@dataclass(frozen=True)
class Wanted:
    experiment: str
    video: Video
    order: Order


def cut(plan: Plan, job: Job, threads: int) -> None:
    store, wanted = _store(plan, job), _wanted(plan, job)
    scratch = plan.layout.output(job, "parts")
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)
    if missing := _missing(store, wanted):
        _encode(plan, job, missing, scratch, threads)
    rows = []
    for item in wanted:
        record = store.get(item.video, item.order) or _failure(item, scratch)
        needs_stills = record.kept < MUCH_SHORTENED or plan.variants[item.experiment].export.needs_stills
        if record.file and needs_stills and not record.frames_key:
            record = add_stills(store, record)
        rows.append({"experiment": item.experiment, **asdict(record)})
    write_table(plan.layout.output(job), table_of(rows, SCHEMA))
    shutil.rmtree(scratch)
    release(plan, job)


def videos_to_cut(plan: Plan, job: Job) -> list[Video]:
    """The videos that the job will open. Reads only tables and records."""
    return list(_missing(_store(plan, job), _wanted(plan, job)))


def _store(plan: Plan, job: Job) -> Store:
    return Store.of(plan.layout, plan.settings_of(job).export)


def _wanted(plan: Plan, job: Job) -> list[Wanted]:
    wanted, cutting = [], plan.settings_of(job).export.cutting
    for experiment in plan.experiments_of(job):
        videos = {video.video_id: video for video in candidates.videos_of(plan, experiment, plan.packs_of(job)[0])}
        path = plan.layout.results(experiment) / "clips.parquet"
        check_stamp(schema := pq.read_schema(path), path)
        columns = [name for name in ("video_id", *ORDER_COLUMNS, *BOX_COLUMNS, "overlays") if name in schema.names]
        is_wanted = (pc.field("verdict") == "selected") & pc.field("video_id").isin(pa.array(videos, pa.string()))
        for clip in pq.read_table(path, columns=columns, filters=is_wanted).to_pylist():
            wanted.append(Wanted(experiment, videos[clip["video_id"]], _order(clip, cutting)))
    return wanted


def _order(clip: dict[str, Any], cutting: Cutting) -> Order:
    order = Order(*(clip[column] for column in ORDER_COLUMNS))
    if cutting.crop_bars:
        order = replace(order, picture=tuple(clip[column] for column in BOX_COLUMNS))
    if cutting.remove_overlays:
        order = replace(order, overlays=json.loads(clip["overlays"] or "[]"))
    return order


def _missing(store: Store, wanted: list[Wanted]) -> dict[Video, list[Order]]:
    missing: dict[Video, list[Order]] = {}
    for item in {store.name(item.video, item.order): item for item in wanted}.values():
        if not store.get(item.video, item.order):
            missing.setdefault(item.video, []).append(item.order)
    return missing


def _encode(plan: Plan, job: Job, missing: dict[Video, list[Order]], scratch: Path, threads: int) -> None:
    cv2.setNumThreads(1)
    settings, store = plan.settings_of(job), _store(plan, job)
    pixels = {video: _pixels(video, orders) for video, orders in missing.items()}
    total, local = sum(pixels.values()), dict(zip(missing, at_hand(plan, job, list(missing)), strict=True))

    def note(video: Video, fault: BadVideo) -> None:
        print(f"{video.video_id}: {fault}", flush=True)
        write_json(scratch / f"{video.video_id}.json", {"left_out": str(fault), "retry": True})

    def work(video: Video) -> None:
        share = max(1, round(threads * pixels[video] / total))
        try:
            if local[video].status != "ok":
                raise BadVideo(local[video].reason)
            for order, record, draft in cut_video(
                local[video], missing[video], settings.export.cutting, scratch, share
            ):
                store.put(video, order, record, draft)
        except BadVideo as fault:  # It was readable once, so the next run tries again.
            note(video, fault)

    largest_first = sorted(missing, key=lambda video: -pixels[video])
    for video, fault in run_isolated(work, largest_first, threads, settings.split.stall_seconds):
        note(video, fault)


def _pixels(video: Video, orders: list[Order]) -> int:
    return sum(order.end_frame - order.start_frame for order in orders) * (video.width or 1) * (video.height or 1)


def _failure(item: Wanted, scratch: Path) -> Cut:
    return Cut(item.order.clip_id, **read_json(scratch / f"{item.video.video_id}.json"))
