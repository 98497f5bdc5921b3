"""Which models a job needs on the shared file system, bringing them there, and finding them again."""

from pathlib import Path

from reelsift.config.settings import Review
from reelsift.measures import registry
from reelsift.measures.measure import Measure, ModelFiles
from reelsift.models.hub import checked_file, label_number, model_folder
from reelsift.planning.plan import Plan
from reelsift.storage.files import fingerprint, read_json
from reelsift.storage.layout import Job


def measures_in(plan: Plan, job: Job) -> list[Measure]:
    return [m for name in plan.experiments_of(job) for m in registry.measures_of(plan.variants[name], job.stage)]


def fetch_job(plan: Plan, job: Job) -> Job | None:
    """The job that fetches a model job's model; none where a server elsewhere has it."""
    if job.stage in registry.STAGES:
        to_fetch = {need for measure in measures_in(plan, job) for need in measure.to_fetch}
        return Job("fetch", fingerprint(sorted(to_fetch)), job.stage) if to_fetch else None
    if job.stage == "recaption":
        return fetch_job(plan, plan.job("caption", plan.experiments_of(job)[0], job.video))
    settings = plan.settings_of(job)
    review = settings.review
    if job.stage == "embed" or review.backend == "builtin":
        return Job("fetch", fingerprint(settings.embed.model), "embed")
    if review.starts_server:
        wanted = review.model_dump(include={"backend", "model", "models_dir"}), review.fetches_from_hub
        return Job("fetch", fingerprint(wanted), "review")
    return None


def fetched_path(plan: Plan, job: Job) -> str:
    fetch = fetch_job(plan, job)
    return read_json(plan.layout.output(fetch))["path"] if fetch else ""


def weights_path(plan: Plan, job: Job, weights: ModelFiles) -> str:
    """A file is checked against its hash every time."""
    return (not weights.sha256 and _noted(plan, job, weights.name)) or fetch_weights(plan, weights)


def server_path(plan: Plan, job: Job, server: Review) -> str:
    return (_noted(plan, job, server.model) or fetch_for_server(server)) if server.starts_server else ""


def _noted(plan: Plan, job: Job, name: str) -> str:
    note = (fetch := fetch_job(plan, job)) and plan.layout.output(fetch)
    path = read_json(note)["paths"].get(name, "") if note and note.exists() else ""
    return path if path and Path(path).exists() else ""  # Caches get purged.


def fetch_weights(plan: Plan, weights: ModelFiles) -> str:
    if weights.sha256:
        return str(checked_file(weights.name, weights.sha256, plan.layout.work / "weights"))
    folder = str(model_folder(weights.name, weights.holds))
    if weights.label:
        label_number(folder, weights.label)
    return folder


def fetch_for_server(server: Review) -> str:
    if server.backend == "ollama":
        from reelsift.models.ollama import models_dir, pull_model

        pull_model(server)
        return str(models_dir(server))
    return str(model_folder(server.model)) if server.fetches_from_hub else ""
