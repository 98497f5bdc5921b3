"""fetch: brings models to the shared file system once, so that compute nodes need no internet."""

from reelsift.errors import ReelsiftError
from reelsift.jobs.weights import fetch_for_server, fetch_job, fetch_weights, measures_in
from reelsift.measures.registry import STAGES
from reelsift.models.hub import model_folder
from reelsift.planning.plan import Plan
from reelsift.storage.files import write_json
from reelsift.storage.layout import Job


def fetch(plan: Plan, job: Job, threads: int) -> None:
    """The job's `video` names the stage whose model it is."""
    users = (user for stage in (job.video, "review") for user in plan.jobs(stage))
    user = next(user for user in users if fetch_job(plan, user) == job)
    path = ""
    paths: dict[str, str] = {}
    if job.video in STAGES:
        for measure in measures_in(plan, user):
            try:
                paths |= {weights.name: fetch_weights(plan, weights) for weights in measure.weights}
                if measure.server and measure.server.starts_server and measure.server.model not in paths:
                    paths[measure.server.model] = fetch_for_server(measure.server)
            except ReelsiftError as error:
                raise ReelsiftError(f"{measure.name} needs a model: {error}") from None
    elif job.video == "embed":
        path = str(model_folder(plan.settings_of(user).embed.model, "open_clip_config.json"))
    else:
        path = fetch_for_server(plan.settings_of(user).review)
    write_json(plan.layout.output(job), {"path": path, "paths": paths})
