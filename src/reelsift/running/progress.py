"""How far the latest run in a folder has come, read from its files."""

import time
from collections import Counter
from dataclasses import dataclass

from reelsift.planning.catalog import estimated_seconds
from reelsift.planning.plan import STAGES, Plan
from reelsift.storage.files import read_json
from reelsift.storage.layout import Job


@dataclass(frozen=True)
class StageProgress:
    stage: str
    videos_done: int
    videos: int
    has_advanced: bool  # In this run.
    seconds_left: float | None  # At the pace of this run so far; None until the stage has finished something.


def progress(plan: Plan, started: float) -> list[StageProgress]:
    return [_stage_progress(plan, stage, started) for stage in STAGES if plan.jobs(stage)]


def _stage_progress(plan: Plan, stage: str, started: float) -> StageProgress:
    tally: Counter[str] = Counter()
    weights = {"left": 0.0, "this run": 0.0}
    for job in plan.jobs(stage):
        packs = plan.packs_of(job)
        videos = sum(pack.videos for pack in packs)
        weight = sum(estimated_seconds(pack.videos, pack.size_bytes) for pack in packs) / videos
        finished = _finish_times(plan, job, videos)
        tally.update(videos=videos, done=len(finished))
        weights["left"] += weight * (videos - len(finished))
        weights["this run"] += weight * sum(moment >= started for moment in finished)
    pace = (time.time() - started) / weights["this run"] if weights["this run"] else None
    # Experiments may each take the stage anew, but there are no more videos for that.
    videos = sum(pack.videos for pack in plan.packs)
    return StageProgress(
        stage, tally["done"] * videos // tally["videos"], videos, pace is not None, pace and pace * weights["left"]
    )


def _finish_times(plan: Plan, job: Job, videos: int) -> list[float]:
    """One for each of the job's videos that is done."""
    output = plan.mark_of(job)
    try:
        if output.exists():
            return [output.stat().st_mtime] * videos
        if (noted := plan.layout.output(job, "progress")).exists():  # Model jobs count clips, not videos.
            return [noted.stat().st_mtime] * int(videos * read_json(noted)["share"])
        return [part.stat().st_mtime for part in plan.layout.output(job, "parts").glob("[!.]*.json")]
    except FileNotFoundError:  # The job is tidying up at this moment.
        return []
