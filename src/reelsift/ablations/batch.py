"""Many small experiments over finished stages, in a few processes: starting two jobs for each would cost the most."""

import multiprocessing
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from reelsift.config.load import MAIN
from reelsift.planning.plan import Plan
from reelsift.stages.entry import run_stage
from reelsift.storage.layout import Job
from reelsift.storage.tables import count_rows

LEAST_JOBS = 3
MOST_CLIPS = 100_000  # Beyond this a job's start no longer counts, and its memory does.
MOST_PROCESSES = 8


def run_batch(plan: Plan, frozen: Path, cores: int) -> None:
    """Before Snakemake looks at any file. Whatever this leaves undone, or fails at, it then runs as usual."""
    jobs = _due_dedups(plan)
    if plan.on_cluster or len(jobs) < LEAST_JOBS:
        return
    if sum(count_rows(plan.layout.output(need)) for need in plan.needs(jobs[0]) if need.stage == "score") <= MOST_CLIPS:
        plan.layout.logs.mkdir(exist_ok=True)
        with (plan.layout.logs / "batch.log").open("w") as log:
            # A process of its own, since Snakemake's has threads and must not fork.
            command = ["env", "OPENBLAS_NUM_THREADS=1", sys.executable, "-P", "-m", __name__, str(frozen), str(cores)]
            subprocess.run(command, stdout=log, stderr=log)


def _due_dedups(plan: Plan) -> list[Job]:
    # Snakemake has a record of the main job, and would go by that.
    jobs = (job for job in plan.jobs("dedup") if MAIN not in plan.experiments_of(job))
    return [job for job in jobs if _is_due(plan, job, plan.layout.output(job))]


def _is_due(plan: Plan, job: Job, output: Path) -> bool:
    inputs = [plan.layout.output(need) for need in plan.needs(job)]
    if not all(path.exists() for path in inputs):
        return False
    return not output.exists() or output.stat().st_mtime < max(path.stat().st_mtime for path in inputs)


def _finish(plan: Plan, job: Job) -> None:
    from reelsift.stages.dedup import dedup
    from reelsift.stages.select import select

    run_stage(plan, job, dedup, 1)
    for name in plan.experiments_of(job):
        if _is_due(plan, plan.job("select", name), plan.layout.stamp(name)):
            run_stage(plan, plan.job("select", name), select, 1)


def _main(frozen: str, cores: str) -> None:
    plan = Plan.load(Path(frozen))
    with ProcessPoolExecutor(min(int(cores), MOST_PROCESSES), multiprocessing.get_context("fork")) as pool:
        list(pool.map(partial(_finish, plan), _due_dedups(plan)))


if __name__ == "__main__":
    _main(*sys.argv[1:])
