"""The first writes of a run, made under the lock and before Snakemake looks at any file."""

import shutil
import time
from pathlib import Path

from reelsift.human.collect import rescue_originals
from reelsift.planning.catalog import write_pack
from reelsift.planning.plan import LATE_STAGES, MODEL_STAGES, Plan
from reelsift.planning.prepare import Unwritten
from reelsift.stages.asking import has_nothing_to_ask, record_done
from reelsift.stages.downloads import sweep
from reelsift.stages.export import reopen_exports
from reelsift.stages.fetch import fetch_ahead
from reelsift.storage.files import read_json, write_json
from reelsift.storage.rows import write_rows


def start_run(plan: Plan, unwritten: Unwritten) -> Path:
    """Returns the path of the frozen plan."""
    layout = plan.layout
    rescue_originals(layout)
    for pack in unwritten.packs:
        write_pack(layout, pack)
    for name, rows in unwritten.rows.items():
        if not layout.rows(name).exists():
            write_rows(layout.rows(name), rows)
    shutil.rmtree(layout.locations("").parent, ignore_errors=True)
    for name, addresses in unwritten.locations.items():
        write_json(layout.locations(name), {"addresses": addresses}, private=True)
    sweep(plan)
    _settle_model_jobs(plan)
    fetch_ahead(plan)
    # Snakemake's own record of parameters lives in the working directory, which may differ from run to run.
    for name in plan.variants:
        stamp = plan.layout.stamp(name)
        if stamp.exists() and read_json(stamp)["settings"] != plan.job("select", name).settings:
            stamp.unlink()
    reopen_exports(plan)
    frozen = plan.freeze()
    write_json(plan.layout.latest_run, {"plan": frozen.name, "started": time.time()})
    return frozen


def _settle_model_jobs(plan: Plan) -> None:
    """Reopens the jobs that left questions unanswered, and closes those that have none to ask."""
    output = plan.layout.output
    for job in (job for stage in (*MODEL_STAGES, *LATE_STAGES) for job in plan.jobs(stage)):
        if output(job).exists() and read_json(output(job))["unanswered"]:
            output(job).unlink()
        if output(job).exists():
            continue
        if all(output(need).exists() for need in plan.needs(job)) and has_nothing_to_ask(plan, job):
            record_done(plan, job, asked=0, left=0)
        elif (fetch := plan.fetch_job(job)) and output(fetch).exists():
            path = read_json(output(fetch))["path"]
            if path and not Path(path).exists():  # Caches get purged.
                output(fetch).unlink()
