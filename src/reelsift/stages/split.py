"""split: decodes each video of a pack once. A finished video is put aside at once, so a killed job resumes."""

import shutil
from dataclasses import asdict, replace
from pathlib import Path
from typing import IO

import cv2
import pyarrow.parquet as pq

from reelsift.errors import BadVideo
from reelsift.jobs.downloads import release
from reelsift.jobs.handover import read_video_list
from reelsift.planning.plan import Plan
from reelsift.records import Video
from reelsift.selection.videos import video_filter_reason
from reelsift.storage.files import atomic, read_json, write_json
from reelsift.storage.layout import Job
from reelsift.storage.scans import SCAN_SCHEMA
from reelsift.storage.tables import printable, stamped, table_of
from reelsift.video.container import survey
from reelsift.video.isolation import run_isolated
from reelsift.video.probe import TRUSTED_HEADERS
from reelsift.video.scan import Scan, scan

CLIPS_PER_ROW_GROUP = 1000


def split(plan: Plan, job: Job, threads: int) -> None:
    cv2.setNumThreads(1)
    settings = plan.settings_of(job)
    videos = read_video_list(plan.layout.output(plan.needs(job)[0]))
    parts = plan.layout.output(job, "parts")
    to_do = [v for v in videos if v.status == "ok" and not (parts / f"{v.video_id}.json").exists()]
    to_do.sort(key=lambda video: -video.size_bytes)
    total_bytes = sum(video.size_bytes for video in to_do)

    def work(video: Video) -> None:
        # Whole videos side by side cost least; one that outweighs the rest gets threads of its own.
        share = max(1, round(threads * video.size_bytes / total_bytes))
        with atomic(parts / f"{video.video_id}.frames") as draft, draft.open("wb") as pictures:
            result = _scan_if_wanted(plan, job, video, pictures, share, parts)
        _put_aside(parts, result)

    for video, cause in run_isolated(work, to_do, threads, settings.split.stall_seconds):
        _put_aside(parts, Scan(video.failed(cause), [], []))
    _gather(videos, parts, plan.layout.output(job), plan.layout.output(job, "frames"))
    shutil.rmtree(parts, ignore_errors=True)
    release(plan, job)


def _scan_if_wanted(plan: Plan, job: Job, video: Video, pictures: IO[bytes], threads: int, scratch: Path) -> Scan:
    def filter_reason(video: Video) -> str:
        reasons = [video_filter_reason(video, plan.variants[name].videos) for name in plan.experiments_of(job)]
        return reasons[0] if all(reasons) and video.video_id not in plan.packs_of(job)[0].reference else ""

    try:
        if filter_reason(video) and video.container != TRUSTED_HEADERS:
            found = survey(video)
            if found.duration_s:
                video = replace(video, duration_s=found.duration_s, fps=found.frames / found.duration_s)
        if reason := filter_reason(video):
            return Scan(replace(video, status="filtered", reason=reason), [], [])
        return scan(video, plan.settings_of(job), pictures, threads, scratch)
    except BadVideo as error:
        return Scan(video.failed(error), [], [])


def _put_aside(parts: Path, result: Scan) -> None:
    clips = [{**vars(clip), "motion": vars(clip.motion)} for clip in result.clips]
    row = {**vars(result.video), "shots": [vars(shot) for shot in result.shots], "clips": clips}
    write_json(parts / f"{result.video.video_id}.json", row)


def _gather(videos: list[Video], parts: Path, table_path: Path, pictures_path: Path) -> None:
    # The table is renamed into place last: it is what says that the job is done.
    with (
        atomic(table_path) as table_draft,
        pq.ParquetWriter(table_draft, stamped(SCAN_SCHEMA), compression="zstd") as table,
        atomic(pictures_path) as pictures_draft,
        pictures_draft.open("wb") as pictures,
    ):
        rows, clips = [], 0
        for video in videos:
            row = {**asdict(video), "shots": [], "clips": []}
            if video.status == "ok":
                row = read_json(parts / f"{video.video_id}.json")
            if row["clips"]:
                with (parts / f"{video.video_id}.frames").open("rb") as part:
                    shutil.copyfileobj(part, pictures)
            rows.append({name: printable(value) for name, value in row.items()})
            clips += len(row["clips"])
            if clips >= CLIPS_PER_ROW_GROUP or video is videos[-1]:
                table.write_table(table_of(rows, SCAN_SCHEMA))
                rows, clips = [], 0
