"""What every job does around its stage: read the frozen plan, report errors plainly, and note what it cost."""

import os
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
        plan = Plan.load(Path(plan_path))
        started, cpu_before = time.monotonic(), _cpu_seconds()
        work(plan, job, int(threads))
        cost = {"wall_s": time.monotonic() - started, "cpu_s": _cpu_seconds() - cpu_before}
        write_json(plan.layout.output(job, "cost"), cost)
    except (ReelsiftError, OSError) as error:
        sys.exit(f"{ERROR_PREFIX}{stage}: {error}")


def _cpu_seconds() -> float:
    return sum(os.times()[:4])
