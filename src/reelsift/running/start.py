"""The first writes of a run, made under the lock and before Snakemake looks at any file."""

import shutil
import sys
import time
from pathlib import Path

from reelsift.jobs.asking import has_nothing_to_ask, record_done
from reelsift.jobs.downloads import sweep
from reelsift.jobs.handover import write_video_list
from reelsift.jobs.measuring import MEASURING
from reelsift.jobs.weights import fetch_job
from reelsift.planning.catalog import write_pack
from reelsift.planning.plan import LATE_STAGES, MODEL_STAGES, Plan
from reelsift.running.prepare import Unwritten
from reelsift.selection.decisions.safekeeping import secure_sheets
from reelsift.stages.export import reopen_exports
from reelsift.stages.fetch import fetch
from reelsift.storage.files import read_json, write_json
from reelsift.storage.rows import write_rows


def start_run(plan: Plan, unwritten: Unwritten) -> Path:
    """Returns the path of the frozen plan."""
    layout = plan.layout
    secure_sheets(layout, plan.settings.decisions, plan.settings.tables.encoding)
    for pack in unwritten.packs:
        write_pack(layout, pack)
    for name, rows in unwritten.rows.items():
        if not layout.rows(name).exists():
            write_rows(layout.rows(name), rows)
    shutil.rmtree(layout.locations("").parent, ignore_errors=True)
    for name, addresses in unwritten.locations.items():
        write_json(layout.locations(name), {"addresses": addresses}, private=True)
    _settle_model_jobs(plan)
    _fetch_ahead(plan)
    # Snakemake's own record of parameters lives in the working directory, which may differ from run to run.
    for name in plan.variants:
        stamp = plan.layout.stamp(name)
        if stamp.exists() and read_json(stamp)["settings"] != plan.job("select", name).settings:
            stamp.unlink()
    reopen_exports(plan)
    sweep(plan)
    frozen = plan.freeze()
    write_json(plan.layout.latest_run, {"plan": frozen.name, "started": time.time()})
    return frozen


def _settle_model_jobs(plan: Plan) -> None:
    """Reopens the jobs that left questions unanswered, and closes those that have none to ask."""
    output = plan.layout.output
    for job in (job for stage in (*MODEL_STAGES, *LATE_STAGES, "recaption") for job in plan.jobs(stage)):
        if output(job).exists() and read_json(output(job))["unanswered"]:
            output(job).unlink()
        if output(job).exists():
            continue
        if all(output(need).exists() for need in plan.needs(job) if need.stage != "refetch") and has_nothing_to_ask(
            plan, job
        ):
            if refetch := plan.refetch_for(job):
                write_video_list(output(refetch), [])
            record_done(plan, job, asked=0, left=0)
        elif (model := fetch_job(plan, job)) and output(model).exists():
            fetched = read_json(output(model))
            if not all(Path(path).exists() for path in (fetched["path"], *fetched["paths"].values())):
                output(model).unlink()  # Caches get purged.


def _fetch_ahead(plan: Plan) -> None:
    """So that a measure's missing model stops the run before any video is decoded. The others load beside split."""
    output = plan.layout.output
    to_run = (job for stage in (*MEASURING, "review", "embed") for job in plan.jobs(stage) if not output(job).exists())
    wanted = {model: job.stage for job in to_run if (model := fetch_job(plan, job)) and not output(model).exists()}
    if wanted:
        print("Fetching the models that are not at hand, which may take minutes", file=sys.stderr, flush=True)
    if not (plan.on_cluster and plan.settings.cluster.transfer_partition):  # This host may then have no internet.
        for model in (model for model, stage in wanted.items() if stage in MEASURING):
            fetch(plan, model, 1)
