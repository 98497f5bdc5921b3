"""The first writes of a run, made under the lock and before Snakemake looks at any file."""

import time
from pathlib import Path

from reelsift.human.collect import rescue_originals
from reelsift.planning.catalog import PackFile, write_pack
from reelsift.planning.plan import MODEL_STAGES, Plan
from reelsift.stages.asking import record_done, unanswered
from reelsift.storage.files import read_json, write_json


def start_run(plan: Plan, appended: list[PackFile]) -> Path:
    """Returns the path of the frozen plan."""
    rescue_originals(plan.layout)
    for pack in appended:
        write_pack(plan.layout, pack)
    _settle_model_jobs(plan)
    # Snakemake's own record of parameters lives in the working directory, which may differ from run to run.
    for name in plan.variants:
        stamp = plan.layout.stamp(name)
        if stamp.exists() and read_json(stamp)["settings"] != plan.job("select", name).settings:
            stamp.unlink()
    frozen = plan.freeze()
    write_json(plan.layout.latest_run, {"plan": frozen.name, "started": time.time()})
    return frozen


def _settle_model_jobs(plan: Plan) -> None:
    """Reopens the jobs that left questions unanswered, and closes those that have none to ask."""
    output = plan.layout.output
    for job in (job for stage in MODEL_STAGES for job in plan.jobs(stage)):
        if output(job).exists() and read_json(output(job))["unanswered"]:
            output(job).unlink()
        if output(job).exists():
            continue
        if all(output(need).exists() for need in plan.needs(job)) and unanswered(plan, job).empty:
            record_done(plan, job, asked=0, left=0)
        elif (fetch := plan.fetch_job(job)) and output(fetch).exists():
            path = read_json(output(fetch))["path"]
            if path and not Path(path).exists():  # Caches get purged.
                output(fetch).unlink()
