"""`reelsift status`: progress per stage, failures and the time left."""

from collections import Counter
from datetime import timedelta
from pathlib import Path

from reelsift.config.load import MAIN
from reelsift.errors import ERROR_PREFIX
from reelsift.stages import split
from reelsift.storage.lock import is_locked
from reelsift.workflow.latest import latest_run
from reelsift.workflow.plan import Plan
from reelsift.workflow.progress import known_jobs, progress
from reelsift.workflow.redo import is_done


def status(out: Path) -> str:
    plan, started = latest_run(out)
    stages, is_running = progress(plan, started), is_locked(plan.layout)
    unfinished = [stage for stage in stages if stage.videos_done < stage.videos]
    lines = ["running" if is_running else "stopped: the same command goes on from here" if unfinished else "finished"]
    for stage in stages:
        left = ""
        if is_running and stage in unfinished and stage.seconds_left is not None:
            left = f"  about {timedelta(seconds=round(stage.seconds_left))} left"
        lines.append(f"  {stage.stage:9}{stage.videos_done:>10,} of {stage.videos:,} videos{left}")
    if is_running and unfinished:
        estimates = [stage.seconds_left for stage in unfinished if stage.seconds_left is not None]
        lines.append(
            f"time left: at least {timedelta(seconds=round(max(estimates)))}"
            if estimates
            else "time left: not known yet"
        )

    packs = [plan.pack_files(MAIN, p) for p in plan.packs if is_done(plan, plan.job(split.STAGE, MAIN, p.name))]
    videos = (video for pack in packs for video in pack.videos(pack.roster.sources))
    failed = Counter(video.reason.partition(":")[0] for video in videos if video.status == "failed")
    lines.append(f"failed videos: {failed.total():,}")
    lines += [f"  {count:,} {cause}" for cause, count in failed.most_common()]
    return "\n".join(lines + _failed_jobs(plan))


def _failed_jobs(plan: Plan) -> list[str]:
    lines = []
    for job in (job for job in known_jobs(plan) if not plan.output(job).exists()):
        log = plan.layout.logs / f"{job.name}.log"
        logged = log.read_text(errors="replace").splitlines() if log.exists() else []
        errors = (line.removeprefix(ERROR_PREFIX) for line in logged if line.startswith(ERROR_PREFIX))
        lines += [f"failed job: {error} ({log})" for error in errors]
    return lines
