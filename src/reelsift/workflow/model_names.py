"""Gives each language model of a run the name under which its answers are journalled."""

from dataclasses import dataclass
from itertools import combinations

from reelsift.config.settings import Review, Settings
from reelsift.errors import ReelsiftError
from reelsift.measures.registry import measures_of
from reelsift.models.backends import ChatModel, chat_model
from reelsift.models.digests import served_digest
from reelsift.models.known_models import KnownModel, KnownModels, address_of
from reelsift.storage.files import read_cached_json
from reelsift.storage.layout import Layout


@dataclass(frozen=True)
class NamedModels:
    known: KnownModels
    names: dict[str, dict[str, str]]  # Experiment → back end → name.
    notes: list[str]


@dataclass(frozen=True)
class ModelUse:
    experiment: str
    address: str
    model: KnownModel


def name_models(experiments: dict[str, Settings], layout: Layout) -> NamedModels:
    chats = [(name, chat) for name, settings in experiments.items() for chat in _chat_models(settings)]
    known = KnownModels.load(layout.known_models)
    if not layout.known_models.exists():
        _adopt_released_models(known, [chat for _, chat in chats], layout)
    earlier_names = {model.name for model in known.models}

    # The only server of a first run has nothing to be told from, and its first job notes what it serves.
    asks_servers = bool(known.models) or len({address_of(chat.settings) for _, chat in chats}) > 1
    found: dict[tuple[str, ...], KnownModel] = {}
    names: dict[str, dict[str, str]] = {name: {} for name in experiments}
    uses, notes = [], []
    for experiment, chat in chats:
        settings, address = chat.settings, address_of(chat.settings)
        key = settings.backend, settings.model, settings.model_label, address
        if key not in found:
            note = read_cached_json(layout.fetch_note(chat.key)) or {}
            digest = served_digest(chat, note.get("path", "")) if asks_servers or chat.runs_in_job else ""
            found[key] = known.identify(settings, digest)
            if settings.model in earlier_names and found[key].name not in earlier_names:
                notes.append(f"{settings.model} stands for another model than before, which gives its own answers.")
        names[experiment][settings.backend] = found[key].name
        uses.append(ModelUse(experiment, address, found[key]))
    _refuse_lookalikes(uses)
    return NamedModels(known, names, list(dict.fromkeys(notes)))


def with_model_names(experiments: dict[str, Settings], names: dict[str, dict[str, str]]) -> dict[str, Settings]:
    return {
        name: settings.model_copy(update={"review": settings.review.with_journal_names(names.get(name, {}))})
        for name, settings in experiments.items()
    }


def _chat_models(settings: Settings) -> list[ChatModel]:
    """The reviewer, and the writer of words if that has another back end."""
    models = [chat_model(settings.review), *(measure.chat_model for measure in measures_of(settings))]
    return list({model.settings.backend: model for model in models if model}.values())


def _refuse_lookalikes(uses: list[ModelUse]) -> None:
    """Of all servers, only Ollama gives a digest that proves two models to be the same."""
    for one, other in combinations(uses, 2):
        model = one.model
        is_proven = model.backend == "ollama" and {one.address, other.address} <= set(model.addresses)
        if model is other.model and one.address != other.address and not is_proven:
            first = f"the experiment '{one.experiment}'" if one.experiment else "the configuration"
            raise ReelsiftError(
                f"{first} and the experiment '{other.experiment}' have different servers whose models cannot be told "
                f"apart, and would share their answers; set review.model_label in '{other.experiment}' to a word of "
                "its own"
            )


def _adopt_released_models(known: KnownModels, current: list[ChatModel], layout: Layout) -> None:
    """Release 0.1.0 kept no record of models, but its summaries say which ones wrote the journals."""
    for chat in current:
        known.setup_of(chat.settings)  # So that weights which have moved since are found by their file's name.
    for path in [layout.out / "summary.json", *sorted(layout.out.glob("experiments/*/summary.json"))]:
        if not (summary := read_cached_json(path)):
            continue
        provenance = summary["provenance"]
        review = provenance["configuration"]["review"]
        caption_backend = provenance["configuration"]["caption"]["backend"]
        digests = [name for used in provenance["models"].values() for name in used if _is_ollama_digest(name)]
        for backend in {review["backend"], caption_backend} & {"ollama", "openai"}:
            settings = Review.model_construct(**review | {"backend": backend})
            known.identify(settings, digests[0] if digests and backend == "ollama" else "")


def _is_ollama_digest(name: str) -> bool:
    return len(name) == 64 and name.isalnum()
