"""Many small experiments over finished stages, in a few processes: starting two jobs for each would cost the most."""

import multiprocessing
import subprocess
import sys
from pathlib import Path

from reelsift.planning.plan import Plan
from reelsift.stages.entry import run_stage
from reelsift.storage.layout import TABLES, Job
from reelsift.storage.tables import count_rows

LEAST_EXPERIMENTS = 4
MOST_CLIPS = 100_000  # Beyond this a job's start no longer counts, and its memory does.
MOST_PROCESSES = 8


def run_batch(plan: Plan, frozen: Path, cores: int) -> list[Path]:
    """Runs dedup and select before Snakemake looks at any file, and returns the outputs that it wrote.

    Whatever this leaves undone, or fails at, Snakemake then runs as usual.
    """
    if plan.on_cluster or len(plan.variants) < LEAST_EXPERIMENTS:
        return []
    jobs = plan.jobs("dedup") + plan.jobs("select")
    if not any(_is_due(plan, job) for job in jobs):
        return []
    measured = [plan.layout.output(job) for job in plan.jobs("score")]
    if sum(count_rows(path) for path in measured if path.exists()) > MOST_CLIPS:
        return []
    before = {job: _written(plan, job) for job in jobs}
    plan.layout.logs.mkdir(exist_ok=True)
    with (plan.layout.logs / "batch.log").open("w") as log:
        # A process of its own, since Snakemake's has threads and must not fork.
        command = ["env", "OPENBLAS_NUM_THREADS=1", sys.executable, "-P", "-m", __name__, str(frozen), str(cores)]
        subprocess.run(command, stdout=log, stderr=log)
    return [path for job in jobs if _written(plan, job) != before[job] for path in _outputs(plan, job)]


def _outputs(plan: Plan, job: Job) -> list[Path]:
    if job.stage != "select":
        return [plan.layout.output(job)]
    name = plan.experiments_of(job)[0]
    return [plan.layout.stamp(name), *(plan.layout.results(name) / table for table in TABLES)]


def _written(plan: Plan, job: Job) -> int:
    """When; 0 if not yet."""
    return path.stat().st_mtime_ns if (path := plan.mark_of(job)).exists() else 0


def _is_due(plan: Plan, job: Job) -> bool:
    inputs = [_written(plan, need) for need in plan.needs(job)]
    return all(inputs) and _written(plan, job) < max(inputs)


def _finish(plan: Plan, dedups: list[Job]) -> None:
    from reelsift.stages.dedup import dedup
    from reelsift.stages.select import select

    for job in dedups:
        for step, work in (job, dedup), *((plan.job("select", name), select) for name in plan.experiments_of(job)):
            if _is_due(plan, step):
                run_stage(plan, step, work, 1)


def _main(frozen: str, cores: str) -> None:
    # Not a pool, whose workers would wait for ever if this process were killed.
    plan, count = Plan.load(Path(frozen)), min(int(cores), MOST_PROCESSES)
    for first in range(count):
        multiprocessing.get_context("fork").Process(
            target=_finish, args=(plan, plan.jobs("dedup")[first::count])
        ).start()


if __name__ == "__main__":
    _main(*sys.argv[1:])
