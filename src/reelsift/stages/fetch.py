"""fetch: brings a model to the shared file system once, so that compute nodes need no internet."""

from functools import partial
from pathlib import Path

from reelsift.errors import ReelsiftError
from reelsift.planning.plan import Plan
from reelsift.storage.files import read_json, write_json
from reelsift.storage.layout import Job


def fetch(plan: Plan, job: Job, threads: int) -> None:
    settings = plan.settings_for_fetch(job)
    path = ""
    if job.video == "embed":
        path = str(model_folder(settings.embed.model))
        if not Path(path, "open_clip_config.json").exists():
            raise ReelsiftError(f"{settings.embed.model} is not an open_clip model: it has no open_clip_config.json")
    elif settings.review.backend == "ollama":
        from reelsift.models.ollama import models_dir, pull_model

        pull_model(settings.review)
        path = str(models_dir(settings.review))
    elif settings.review.fetches_from_hub:
        path = str(model_folder(settings.review.model))
    write_json(plan.layout.output(job), {"path": path})


def fetched_path(plan: Plan, job: Job) -> str:
    fetch_job = plan.fetch_job(job)
    return read_json(plan.layout.output(fetch_job))["path"] if fetch_job else ""


def model_folder(model: str) -> Path:
    """A local path as it is; a Hugging Face id from the cache, into which it is downloaded if need be."""
    if model.startswith("/"):
        if not Path(model).exists():
            raise ReelsiftError(f"the model {model} does not exist")
        return Path(model)
    from huggingface_hub import snapshot_download

    name, _, revision = model.partition("@")
    download = partial(snapshot_download, name, revision=revision or None)
    try:
        # Most repositories hold their weights twice, and the pickled copy is the one to do without.
        folder = Path(download(ignore_patterns=["*.bin", "*.onnx*", "*.msgpack", "*.h5"]))
        return folder if any(folder.glob("*.safetensors")) else Path(download())
    except Exception as error:  # The hub's client raises its own, its HTTP library's and the system's.
        raise ReelsiftError(
            f"cannot fetch {model} from Hugging Face ({' '.join(str(error).split())[:300]}); "
            "check its name, or name a local folder that holds it"
        ) from None
