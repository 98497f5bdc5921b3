"""fetch: brings models to the shared file system once, so that compute nodes need no internet."""

from pathlib import Path

from reelsift.config.settings import Review
from reelsift.content.measure import Weights
from reelsift.content.registry import STAGES
from reelsift.errors import ReelsiftError
from reelsift.models.hub import checked_file, label_number, model_folder
from reelsift.planning.plan import Plan
from reelsift.storage.files import read_json, write_json
from reelsift.storage.layout import Job


def fetch(plan: Plan, job: Job, threads: int) -> None:
    path = ""
    paths: dict[str, str] = {}
    if job.video in STAGES:
        user = next(user for user in plan.jobs(job.video) if plan.fetch_job(user) == job)
        for measure in plan.measures_of(user):
            try:
                paths |= {weights.name: _fetch_weights(plan, weights) for weights in measure.weights}
                if measure.server and measure.server.starts_server and measure.server.model not in paths:
                    paths[measure.server.model] = _fetch_for_server(measure.server)
            except ReelsiftError as error:
                raise ReelsiftError(f"{measure.name} needs a model: {error}") from None
    elif job.video == "embed":
        path = str(model_folder(plan.settings_for_fetch(job).embed.model, "open_clip_config.json"))
    else:
        path = _fetch_for_server(plan.settings_for_fetch(job).review)
    write_json(plan.layout.output(job), {"path": path, "paths": paths})


def fetch_ahead(plan: Plan) -> None:
    """So that a measure's missing model stops the run before any video is decoded."""
    if plan.on_cluster and plan.settings.cluster.transfer_partition:  # This host may have no internet.
        return
    output = plan.layout.output
    to_run = (job for stage in STAGES for job in plan.jobs(stage) if not output(job).exists())
    for job in dict.fromkeys(filter(None, map(plan.fetch_job, to_run))):
        if not output(job).exists() or not all(Path(p).exists() for p in read_json(output(job))["paths"].values()):
            fetch(plan, job, 1)


def fetched_path(plan: Plan, job: Job) -> str:
    fetch_job = plan.fetch_job(job)
    return read_json(plan.layout.output(fetch_job))["path"] if fetch_job else ""


def weights_path(plan: Plan, job: Job, weights: Weights) -> str:
    """A file is checked against its hash every time."""
    return (not weights.sha256 and _noted(plan, job, weights.name)) or _fetch_weights(plan, weights)


def server_path(plan: Plan, job: Job, server: Review) -> str:
    return (_noted(plan, job, server.model) or _fetch_for_server(server)) if server.starts_server else ""


def _noted(plan: Plan, job: Job, name: str) -> str:
    note = (fetch_job := plan.fetch_job(job)) and plan.layout.output(fetch_job)
    path = read_json(note)["paths"].get(name, "") if note and note.exists() else ""
    return path if path and Path(path).exists() else ""  # Caches get purged.


def _fetch_weights(plan: Plan, weights: Weights) -> str:
    if weights.sha256:
        return str(checked_file(weights.name, weights.sha256, plan.layout.work / "weights"))
    folder = str(model_folder(weights.name, weights.holds))
    if weights.label:
        label_number(folder, weights.label)
    return folder


def _fetch_for_server(server: Review) -> str:
    if server.backend == "ollama":
        from reelsift.models.ollama import models_dir, pull_model

        pull_model(server)
        return str(models_dir(server))
    return str(model_folder(server.model)) if server.fetches_from_hub else ""
