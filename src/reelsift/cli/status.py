"""`reelsift status`: progress per stage, failures and the time left."""

from collections import Counter
from datetime import timedelta
from pathlib import Path

from reelsift.config.load import MAIN
from reelsift.errors import ERROR_PREFIX
from reelsift.jobs.candidates import videos_of
from reelsift.planning.plan import STAGES, Plan, latest_run
from reelsift.running.progress import progress
from reelsift.storage.lock import is_locked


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

    split = [pack for pack in plan.packs if plan.layout.output(plan.job("split", MAIN, pack.name)).exists()]
    failed = Counter(
        v.reason.partition(":")[0] for pack in split for v in videos_of(plan, MAIN, pack) if v.status == "failed"
    )
    lines.append(f"failed videos: {failed.total():,}")
    lines += [f"  {count:,} {cause}" for cause, count in failed.most_common()]
    return "\n".join(lines + _failed_jobs(plan))


def _failed_jobs(plan: Plan) -> list[str]:
    lines = []
    for job in (job for stage in STAGES for job in plan.jobs(stage) if not plan.layout.output(job).exists()):
        log = plan.layout.logs / job.stage / job.settings / f"{job.video}.log"
        said = log.read_text(errors="replace").splitlines() if log.exists() else []
        lines += [
            f"failed job: {line.removeprefix(ERROR_PREFIX)} ({log})" for line in said if line.startswith(ERROR_PREFIX)
        ]
    return lines
