"""Finding out which model stands behind a name, without loading it."""

import os
from pathlib import Path

from reelsift.models.backends import ChatModel
from reelsift.storage.files import fingerprint
from reelsift.video.identity import content_digest

WEIGHTS_ENDINGS = (".gguf", ".safetensors", ".bin", ".pt", ".pth", ".onnx", ".llamafile")
BLOCKS = 128  # Many, since a tuned model shares much of its file with the one that it was made from.


def weights_digest(name: str) -> str:
    """Of a file of weights, or of those in a folder, wherever they lie. Empty if `name` is neither."""
    path = Path(name)
    # Unlike those of Path, these functions take any word, however long.
    files = sorted(path.iterdir()) if name and os.path.isdir(name) else [path]  # noqa: PTH112
    weights = [file for file in files if file.suffix in WEIGHTS_ENDINGS and os.path.isfile(file)]  # noqa: PTH113
    digests = [content_digest(str(file), file.stat().st_size, BLOCKS) for file in weights]
    return fingerprint(digests) if digests else ""


def served_digest(model: ChatModel, fetched_path: str) -> str:
    """What the model's name stands for now, on its server or in its cache. Empty if that cannot be found out."""
    settings = model.settings
    if settings.backend == "ollama":
        from reelsift.models.ollama import digest_of_tag

        return digest_of_tag(settings)
    if not model.runs_in_job:
        from reelsift.models.openai import digest_of_listing

        return digest_of_listing(settings)
    is_from_hub = not settings.model.startswith("/")
    return Path(fetched_path).name if is_from_hub else ""  # The hub's cache names a folder by its revision.
