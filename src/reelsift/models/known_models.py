"""Which language model's answers are journalled under which name.

The first model that is called `review.model` has that very name. Another of that name gets a suffix, and a model that
has moved keeps the name that it had.
"""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from reelsift.config.settings import Review
from reelsift.errors import ReelsiftError
from reelsift.models.backends import ChatModel
from reelsift.models.digests import WEIGHTS_ENDINGS, served_digest, weights_digest
from reelsift.models.server_command import words_about_model
from reelsift.storage.files import fingerprint, read_json, write_json


@dataclass
class KnownModel:
    backend: str
    name: str  # In the names of its journals.
    setup: str  # The fingerprint of the settings and the local weights that choose it.
    digest: str = ""  # What a server or a cache says that it is. Empty until one has said so.
    addresses: list[str] = field(default_factory=list)  # Where it was the last model to be seen.


@dataclass
class KnownModels:
    models: list[KnownModel] = field(default_factory=list)  # The one that was seen last comes last.
    weights: dict[str, str] = field(default_factory=dict)  # Path → digest, for the day when the file is gone.

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            content = read_json(path)
        except FileNotFoundError:
            return cls()
        except ValueError:
            raise ReelsiftError(f"{path} is damaged; restore it, or delete it together with work/journals") from None
        return cls([KnownModel(**model) for model in content["models"]], content["weights"])

    def save(self, path: Path) -> None:
        if self.models and self != self.load(path):
            write_json(path, asdict(self), indent=1)

    def with_setup_of(self, settings: Review) -> list[KnownModel]:
        setup = self.setup_of(settings)
        return [model for model in self.models if model.setup == setup]

    def identify(self, settings: Review, digest: str) -> KnownModel:
        """The model that these settings name, which is added if it is new. `digest` may be empty."""
        alike, address = self.with_setup_of(settings), address_of(settings)
        if not digest:
            seen_here = [model for model in alike if address in model.addresses]
            return (seen_here or alike)[-1] if alike else self._add(settings, digest)
        found = next((model for model in alike if model.digest in (digest, "")), None) or self._add(settings, digest)
        found.digest = digest
        for other in (model for model in alike if model is not found and address in model.addresses):
            other.addresses.remove(address)
        if address not in found.addresses:
            found.addresses.append(address)
            self.models.remove(found)
            self.models.append(found)
        return found

    def setup_of(self, settings: Review) -> str:
        is_started = settings.backend == "openai" and settings.starts_server
        command = words_about_model(settings.server_command) if is_started else []
        # A server elsewhere takes the model's name for a name, even where it looks like a path.
        is_local = settings.model.startswith("/") and ChatModel(settings).runs_in_job
        model = self._without_place(settings.model) if is_local else settings.model
        return fingerprint(settings.backend, settings.model_label, model, list(map(self._without_place, command)))

    def _without_place(self, word: str) -> str:
        """Weights are known by their content, and other files, such as the server's program, by their name."""
        if digest := weights_digest(word):
            self.weights[word] = digest
            return digest
        if not (word.startswith("/") or word.endswith(WEIGHTS_ENDINGS)):
            return word
        name = Path(word).name
        namesakes = (digest for path, digest in self.weights.items() if Path(path).name == name)
        return self.weights.get(word) or next(namesakes, word if word.endswith(WEIGHTS_ENDINGS) else name)

    def _add(self, settings: Review, digest: str) -> KnownModel:
        setup = self.setup_of(settings)
        is_taken = any((model.backend, model.name) == (settings.backend, settings.model) for model in self.models)
        needs_suffix = is_taken or settings.model_label
        name = f"{settings.model}#{fingerprint(setup, digest)}" if needs_suffix else settings.model
        self.models.append(KnownModel(settings.backend, name, setup, digest))
        return self.models[-1]


def address_of(settings: Review) -> str:
    """The fingerprint of where the model is served from."""
    if settings.url:
        return fingerprint(settings.url.rstrip("/"))
    return fingerprint(settings.server_command if settings.backend == "openai" else settings.models_dir)


def confirm_model(model: ChatModel, fetched_path: str, record: Path) -> None:
    """Stops a job whose model is not the one that its journals belong to. The next run then knows of the new one."""
    known, settings = KnownModels.load(record), model.settings
    digest = served_digest(model, fetched_path)
    if not digest and any(alike.name == settings.name_in_journals for alike in known.with_setup_of(settings)):
        return
    found = known.identify(settings, digest)
    known.save(record)
    if found.name != settings.name_in_journals:
        raise ReelsiftError(
            f"{settings.model} is not the model that this run was planned for; run again to have the new one answer"
        )
