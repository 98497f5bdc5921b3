"""The kinds of model that can review and caption, with what each costs. A new one is a file and an entry here."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from reelsift.config.settings import Review
from reelsift.models.hub import ModelFiles, model_folder
from reelsift.models.request import LanguageModel
from reelsift.storage.files import fingerprint


@dataclass(frozen=True, kw_only=True)
class Backend:
    seconds_per_review: float  # Generous, since these set the time limits of cluster jobs.
    seconds_per_caption: float
    memory_mb: int  # Of a job that runs the model itself.
    # Given the settings, the fetched model's path and the threads. Whatever it starts ends with the stack.
    open: Callable[[Review, str, int, ExitStack], LanguageModel] | None = None
    fetch: Callable[[Review], str] = lambda settings: ""  # Brings the model, and returns its path.


def _open_ollama(settings: Review, path: str, threads: int, stack: ExitStack) -> LanguageModel:
    from reelsift.models.ollama import OllamaChat, ollama_server

    return OllamaChat(settings, settings.url or stack.enter_context(ollama_server(settings)))


def _fetch_for_ollama(settings: Review) -> str:
    from reelsift.models.ollama import models_dir, pull_model

    pull_model(settings)
    return str(models_dir(settings))


def _open_openai(settings: Review, path: str, threads: int, stack: ExitStack) -> LanguageModel:
    from reelsift.models.openai import openai_chat

    return stack.enter_context(openai_chat(settings, path))


def _fetch_for_openai(settings: Review) -> str:
    return str(model_folder(settings.model)) if settings.fetches_from_hub else ""


def _open_transformers(settings: Review, path: str, threads: int, stack: ExitStack) -> LanguageModel:
    from reelsift.models.in_process import InProcessModel

    identity = ModelFiles(settings.transformers_model).identity(path)
    return InProcessModel(path, identity, threads, settings.max_answer_tokens)


def _fetch_for_transformers(settings: Review) -> str:
    return str(model_folder(settings.transformers_model, "config.json"))


# It reviews with the embedding model and captions with a small one, so it has no `review.model` to open.
BUILTIN = Backend(seconds_per_review=0.05, seconds_per_caption=2, memory_mb=8000)
BACKENDS = {
    "builtin": BUILTIN,
    "ollama": Backend(
        seconds_per_review=5, seconds_per_caption=10, memory_mb=24000, open=_open_ollama, fetch=_fetch_for_ollama
    ),
    "openai": Backend(
        seconds_per_review=2, seconds_per_caption=3, memory_mb=24000, open=_open_openai, fetch=_fetch_for_openai
    ),
    "transformers": Backend(
        seconds_per_review=1,
        seconds_per_caption=2,
        memory_mb=24000,
        open=_open_transformers,
        fetch=_fetch_for_transformers,
    ),
}


@dataclass(frozen=True)
class ChatModel:
    """The language model that `review.model` names, behind its back end."""

    settings: Review

    @property
    def backend(self) -> Backend:
        return BACKENDS[self.settings.backend]

    @property
    def runs_in_job(self) -> bool:
        """False where a server elsewhere has the model."""
        return self.settings.backend == "transformers" or not self.settings.url

    @property
    def key(self) -> str:
        own = self.settings.model_dump(include={"backend", "model", "models_dir"})
        return fingerprint(own, self.settings.fetches_from_hub)

    @property
    def answers_depend_on(self) -> dict[str, object]:
        own = self.settings.model_dump(include={"backend", "images", "max_answer_tokens"})
        return own | {"model": self.settings.name_in_journals}

    def fetch(self, store: Path) -> str:
        return self.backend.fetch(self.settings)

    def open(self, path: str, threads: int, stack: ExitStack) -> LanguageModel:
        assert self.backend.open
        return self.backend.open(self.settings, path, threads, stack)


def chat_model(settings: Review) -> ChatModel | None:
    """None for the built-in models, and where review is off."""
    return ChatModel(settings) if BACKENDS.get(settings.backend, BUILTIN).open else None
