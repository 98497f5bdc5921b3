"""Asking Ollama."""

import hashlib
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import httpx
import ollama

from reelsift.config.settings import Review
from reelsift.errors import ReelsiftError
from reelsift.gpu import holds_gpu, refuse_to_crawl
from reelsift.models.chat import Chat, raise_if_aborted
from reelsift.models.request import Unreadable
from reelsift.models.server import GLANCE_S, own_server
from reelsift.network.faults import is_loopback


class OllamaChat(Chat):
    default_concurrency = 2  # It works on one at a time; the second is ready when the first ends.

    def __init__(self, settings: Review, url: str) -> None:
        super().__init__(settings, url)
        # One constant set of options: a change would reload the model.
        self._options = {
            "temperature": 0, "seed": 0, "num_ctx": settings.context_tokens, "num_predict": settings.max_answer_tokens
        }  # fmt: skip
        self.identity, self._thinks = describe_model(settings, url)
        if settings.starts_server and holds_gpu():
            self._check_on_gpu()

    def _check_on_gpu(self) -> None:
        with _client(self.url, self.settings.startup_seconds) as client:
            client.generate(self.settings.model, options=self._options)
            if not any(model.size_vram and model.size_vram >= (model.size or 0) for model in client.ps().models):
                refuse_to_crawl(
                    "Ollama put some or all of the model on the CPU; it is a CPU build, or the card is too small"
                )

    def complete(
        self, prompt: str, images: list[str], schema: dict[str, Any]
    ) -> tuple[str | Unreadable, tuple[int, int]]:
        # The package's chat() cannot send `truncate`, without which a short context drops frames in silence.
        reply = self.post(
            "/api/chat",
            {
                "model": self.settings.model,
                "messages": [{"role": "user", "content": prompt, "images": images}],
                "format": schema,
                "options": self._options,
                "stream": False,
                "think": False,
                "truncate": False,
            },
        )
        raise_if_aborted(reply.get("done_reason"))
        message = reply.get("message") or {}
        if self._thinks and not message.get("content"):
            raise ReelsiftError(
                f"{self.settings.model} only thinks and gives no answer; use its instruct build, such as "
                "qwen3-vl:4b-instruct"
            )
        tokens = reply.get("prompt_eval_count") or 0, reply.get("eval_count") or 0
        if reply.get("done_reason") != "stop":
            return Unreadable(f"cut short in {message.get('content', '')[:300]!r}"), tokens
        return message.get("content", ""), tokens


def describe_model(settings: Review, url: str) -> tuple[str, bool]:
    """Checks that the server has the model and that it can see. Returns its digest, and whether it thinks."""
    with _client(url, settings.timeout_seconds) as client:
        try:
            capabilities = client.show(settings.model).capabilities or []
        except ollama.ResponseError as error:
            if error.status_code == 404:
                raise ReelsiftError(f"Ollama at {url} lacks the model; run: ollama pull {settings.model}") from None
            raise
        if capabilities and "vision" not in capabilities:
            raise ReelsiftError(f"{settings.model} cannot see pictures; choose a vision model as review.model")
        return _listed_digest(client, settings.model), "thinking" in capabilities


def digest_of_tag(settings: Review) -> str:
    """Empty if the server is away, or the model has not been pulled. It starts no server."""
    if not settings.url:
        return _stored_digest(models_dir(settings), settings.model)
    with suppress(ReelsiftError, ValueError), _client(settings.url, GLANCE_S) as client:
        return _listed_digest(client, settings.model)
    return ""


def _listed_digest(client: ollama.Client, model: str) -> str:
    names = model.lower(), f"{model.lower()}:latest"
    return next((m.digest or "" for m in client.list().models if (m.model or "").lower() in names), "")


def _stored_digest(folder: Path, model: str) -> str:
    """A tag's digest is that of its manifest, which lies at manifests/HOST/NAMESPACE/NAME/TAG."""
    *place, last = model.lower().split("/")
    name, _, tag = last.partition(":")
    wanted = [*["registry.ollama.ai", "library"][: 2 - len(place)], *place, name, tag or "latest"]
    for manifest in folder.glob("manifests/*/*/*/*"):
        if [part.lower() for part in manifest.parts[-4:]] == wanted:
            return hashlib.sha256(manifest.read_bytes()).hexdigest()
    return ""


def pull_model(settings: Review) -> None:
    models_dir(settings).mkdir(parents=True, exist_ok=True)
    with ollama_server(settings) as url, _client(url, None) as client:
        try:
            client.show(settings.model)
        except ollama.ResponseError:
            print(f"pulling {settings.model} into {models_dir(settings)}", flush=True)
            client.pull(settings.model)
        describe_model(settings, url)


def models_dir(settings: Review) -> Path:
    return Path(settings.models_dir or os.environ.get("OLLAMA_MODELS") or Path.home() / ".ollama" / "models")


@contextmanager
def ollama_server(settings: Review, log: int | None = None) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as home:
        environment = {
            "HOME": home,  # It writes a key there.
            "OLLAMA_HOST": "127.0.0.1:{port}",
            "OLLAMA_MODELS": str(models_dir(settings)),
            "OLLAMA_NOPRUNE": "1",  # Or it would delete what another job is pulling.
            "OLLAMA_NO_CLOUD": "1",
            "OLLAMA_KEEP_ALIVE": "-1",
            # Slurm sets this beside CUDA_VISIBLE_DEVICES, and Ollama then overlooks NVIDIA cards.
            **({"ROCR_VISIBLE_DEVICES": None} if holds_gpu() else {}),
        }
        with own_server(["ollama", "serve"], environment, "/api/version", settings.startup_seconds, log) as url:
            yield url


@contextmanager
def _client(url: str, timeout: float | None) -> Iterator[ollama.Client]:
    try:
        yield ollama.Client(url, timeout=timeout, trust_env=not is_loopback(url))
    except (ConnectionError, httpx.RequestError) as error:
        raise ReelsiftError(f"cannot reach Ollama at {url} ({type(error).__name__}); is it running?") from None
    except ollama.ResponseError as error:
        raise ReelsiftError(f"Ollama at {url} answered: {error.error}") from None
