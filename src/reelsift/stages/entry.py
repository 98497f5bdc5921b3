"""What every job does around its stage: read the frozen plan, report errors plainly, and note what it cost."""

import os
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path

from reelsift.errors import ERROR_PREFIX, ReelsiftError
from reelsift.planning.plan import Plan
from reelsift.storage.files import write_json
from reelsift.storage.layout import Job


def run_job(stage: str, work: Callable[[Plan, Job, int], None]) -> None:
    """Takes PLAN SETTINGS VIDEO THREADS from the command line."""
    plan_path, settings, video, threads = sys.argv[1:]
    job = Job(stage, settings, video)
    try:
        run_stage(Plan.load(Path(plan_path)), job, work, int(threads))
    except (ReelsiftError, OSError) as error:
        sys.exit(f"{ERROR_PREFIX}{stage}: {error}")


def run_stage(plan: Plan, job: Job, work: Callable[[Plan, Job, int], None], threads: int) -> None:
    started, cpu_before = time.monotonic(), _cpu_seconds()
    work(plan, job, threads)
    peak_kb = max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    cost = {"wall_s": time.monotonic() - started, "cpu_s": _cpu_seconds() - cpu_before, "peak_mb": peak_kb // 1024}
    write_json(plan.layout.output(job, "cost"), cost)


def _cpu_seconds() -> float:
    return sum(os.times()[:4])
