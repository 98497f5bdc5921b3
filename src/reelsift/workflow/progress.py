"""How far the latest run in a folder has come, read from its files."""

import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from reelsift.stages import refetch
from reelsift.storage.files import read_cached_json
from reelsift.workflow.packing import estimated_seconds
from reelsift.workflow.plan import Job, Plan
from reelsift.workflow.stages import PLANNED, STAGES


@dataclass(frozen=True)
class StageProgress:
    stage: str
    videos_done: int
    videos: int
    has_advanced: bool  # In this run.
    seconds_left: float | None  # At the pace of this run so far; None until the stage has finished something.


def known_jobs(plan: Plan) -> Iterator[Job]:
    """Those that are planned, and those that the checkpoint has assigned so far."""
    for job in (job for stage in PLANNED if stage.has_output for job in plan.jobs(stage)):
        yield job
        if job.stage.assigns:
            yield from plan.assigned_jobs(job)


def progress(plan: Plan, started: float) -> list[StageProgress]:
    by_stage = defaultdict(list)
    for job in (job for job in known_jobs(plan) if job.stage is not refetch.STAGE):
        by_stage[job.stage.folder].append(job)
    in_order = dict.fromkeys(stage.folder for stage in STAGES.values())
    return [_stage_progress(plan, name, by_stage[name], started) for name in in_order if name in by_stage]


def _stage_progress(plan: Plan, stage: str, jobs: list[Job], started: float) -> StageProgress:
    """Work is weighted by its estimated seconds."""
    done = total = 0
    work_left = work_in_this_run = 0.0
    for job in jobs:
        packs = plan.packs_named(job.video)
        videos = sum(pack.videos for pack in packs)
        work_per_video = sum(estimated_seconds(pack.videos, pack.size_bytes) for pack in packs) / videos
        finished = _finish_times(plan, job, videos)
        done, total = done + len(finished), total + videos
        work_left += work_per_video * (videos - len(finished))
        work_in_this_run += work_per_video * sum(moment >= started for moment in finished)
    pace = (time.time() - started) / work_in_this_run if work_in_this_run else None
    # Experiments may each take the stage anew, and some packs may need no job, but the run's videos stay the same.
    videos = sum(pack.videos for pack in plan.packs)
    return StageProgress(stage, done * videos // total, videos, pace is not None, pace and pace * work_left)


def _finish_times(plan: Plan, job: Job, videos: int) -> list[float]:
    """One for each of the job's videos that is done."""
    output = plan.output(job)
    try:
        if output.exists():
            return [output.stat().st_mtime] * videos
        if noted := read_cached_json(output.with_suffix(".progress")):  # Model jobs count clips, not videos.
            return [output.with_suffix(".progress").stat().st_mtime] * int(videos * noted["share"])
        return [part.stat().st_mtime for part in output.with_suffix(".parts").glob("[!.]*.json")]
    except FileNotFoundError:  # The job is tidying up at this moment.
        return []
