"""The life of a downloaded source: brought for the jobs that read it, and deleted when the last of them is done."""

import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from reelsift.jobs.handover import read_video_list
from reelsift.planning.plan import REREADING_STAGES, Pack, Plan
from reelsift.records import Video
from reelsift.sources.transfer.room import Room, size_of
from reelsift.storage.files import read_json
from reelsift.storage.layout import Job
from reelsift.storage.tables import read_table

FETCHING = ("download", "ffprobe")
KEPT_SHARE = 0.5  # Of the budget, for sources that sound or export will probably want.


def folder_of(plan: Plan, job: Job) -> Path:
    """Where the sources lie that this job brings or reads."""
    is_again = job.stage in (*REREADING_STAGES, "refetch")
    return plan.layout.downloads / (f"{job.video}.{job.settings}" if is_again else job.video)


def bring(plan: Plan, job: Job, videos: list[Video]) -> list[Video]:
    from reelsift.sources.transfer.downloader import Downloader

    layout, settings, folder = plan.layout, plan.settings.download, folder_of(plan, job)
    folder.mkdir(parents=True, exist_ok=True)
    for name in (Path(video.copy).name for video in videos if video.copy):
        with suppress(FileNotFoundError):  # Left where it is, it might be deleted to make room.
            (layout.kept / name).rename(folder / name)
    locations = read_json(layout.locations(job.video))["addresses"] if layout.locations(job.video).exists() else {}
    return Downloader(settings, folder, layout.sources, Room(layout, folder, settings), locations).fetch(videos)


def at_hand(plan: Plan, job: Job, videos: list[Video]) -> list[Video]:
    """For a job that reads sources again: each with a `path` that can be opened, or failed with the cause."""
    if not (refetch := plan.refetch_for(job)):
        return videos
    brought = {video.video_id: video for video in read_video_list(plan.layout.output(refetch))}
    return [
        brought.get(video.video_id) or replace(video, status="failed", reason="not fetched yet", retry=True)
        for video in videos
    ]


def kept_copy(plan: Plan, video: Video) -> Video:
    """With the `path` that it has under `download.keep`."""
    return replace(video, copy=str(plan.layout.sources / Path(video.copy).name)) if video.copy else video


def release(plan: Plan, job: Job) -> None:
    """To be called by a job that has read its sources, once its output is written."""
    layout, pack, folder = plan.layout, plan.packs_of(job)[0], folder_of(plan, job)
    if not pack.is_remote or (job.stage == "split" and _undone(plan, pack, "split")):
        return
    if plan.settings.download.keep:
        _move(list(folder.glob("*")), layout.sources)
    elif _undone(plan, pack, *REREADING_STAGES):
        _move(_promising(plan, pack, folder), layout.kept)
    elif layout.kept.exists():
        for name in _copies(plan, pack):
            (layout.kept / name).unlink(missing_ok=True)
    shutil.rmtree(folder, ignore_errors=True)


def sweep(plan: Plan) -> None:
    """Before a run: frees what a killed one left, and has the files of unfinished jobs checked or fetched again."""
    layout, in_use = plan.layout, set()
    for pack in (pack for pack in plan.packs if pack.is_remote):
        for job in _undone(plan, pack, "split", *REREADING_STAGES):
            in_use.add(folder_of(plan, job))
            before = [plan.refetch_for(job)] if job.stage != "split" else [replace(job, stage=s) for s in FETCHING]
            for earlier in filter(None, before):
                layout.output(earlier).unlink(missing_ok=True)
    for folder in set(layout.downloads.glob("[0-9]*")) - in_use:
        if plan.settings.download.keep:
            _move([path for path in folder.glob("*") if path.is_file()], layout.sources)
        shutil.rmtree(folder)
    if not in_use:
        shutil.rmtree(layout.kept, ignore_errors=True)


def _undone(plan: Plan, pack: Pack, *stages: str) -> list[Job]:
    return [job for s in stages for job in plan.jobs(s, videos=[pack.name]) if not plan.layout.output(job).exists()]


def _copies(plan: Plan, pack: Pack) -> set[str]:
    """The names of the pack's downloads that gave a clip."""
    tables = (read_table(plan.layout.output(job), ["copy", "clips"]) for job in plan.jobs("split", videos=[pack.name]))
    rows = (row for table in tables for row in zip(table["copy"].to_pylist(), table["clips"], strict=True))
    return {Path(copy).name for copy, clips in rows if len(clips)}


def _promising(plan: Plan, pack: Pack, folder: Path) -> list[Path]:
    room, paths = plan.settings.download.budget_gb * 1e9 * KEPT_SHARE - size_of(plan.layout.kept), []
    for path in (folder / name for name in sorted(_copies(plan, pack))):
        with suppress(FileNotFoundError):
            if (room := room - path.stat().st_size) >= 0:
                paths.append(path)
    return paths


def _move(paths: list[Path], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for path in paths:
        with suppress(FileNotFoundError):  # Two jobs may end at once.
            path.rename(folder / path.name)
