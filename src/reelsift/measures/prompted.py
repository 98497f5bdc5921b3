"""What the measures that ask a language model share: who is asked, and how."""

from collections.abc import Callable, Iterable, Iterator

import pandas as pd

from reelsift.config.content import SMALL_CAPTIONER
from reelsift.config.settings import Settings
from reelsift.errors import ReelsiftError
from reelsift.measures.columns import digest_of
from reelsift.measures.context import MeasureContext
from reelsift.measures.measure import Measure
from reelsift.models.backends import BUILTIN, ChatModel, chat_model
from reelsift.models.hub import ModelFiles
from reelsift.models.request import Form, ModelReply, ModelRequest
from reelsift.video.stored_clip import StoredClip

Preamble = Callable[[pd.DataFrame], pd.Series]  # For each clip, what is said before the questions.


def chat_model_for_words(settings: Settings) -> ChatModel | None:
    """None where the small built-in captioner writes them."""
    backend = settings.caption.backend or settings.review.backend
    if backend == "openai" and not (settings.review.url or settings.review.server_command):
        raise ReelsiftError("in the configuration: caption.backend openai needs review.url or review.server_command")
    return chat_model(settings.review.model_copy(update={"backend": backend}))


def model_for_words(settings: Settings) -> ChatModel | ModelFiles:
    return chat_model_for_words(settings) or ModelFiles(settings.caption.builtin_model)


def refuse_builtin_captioner(settings: Settings, what: str) -> None:
    if chat_model_for_words(settings) is None:
        raise ReelsiftError(
            f"in the configuration: the builtin captioner is too small for {what}; "
            "set review.backend or caption.backend to transformers, ollama or openai"
        )


def prompted_measure(
    settings: Settings,
    *,
    name: str,
    rank: int,
    form: Form,
    preamble: Preamble,
    stills: slice | None = slice(None),
    needs: tuple[str, ...] = (),
) -> Measure:
    """A measure that has a model fill in `form` for each clip. A clip whose preamble is null is not asked about."""
    model, caption = model_for_words(settings), settings.caption
    chat = model if isinstance(model, ChatModel) else None
    if caption.builtin_model == SMALL_CAPTIONER and caption.language.lower() not in ("english", "en"):
        refuse_builtin_captioner(settings, f"captions in {caption.language}")

    def run(context: MeasureContext, clips: Iterable[StoredClip]) -> Iterator[ModelReply]:
        requests = (
            ModelRequest(clip.key, clip.jpegs[stills] if stills else [], text, clip.end_s - clip.start_s)
            for clip, text in zip(clips, preamble(context.pending), strict=True)
        )
        return context.language_model(model).fill_in(form, requests)

    return Measure(
        name=name,
        stage="caption",
        rank=rank,
        seconds_per_clip=(chat.backend if chat else BUILTIN).seconds_per_caption,
        columns=form.columns,
        run=run,
        depends_on=(form.prompt, str(stills)),
        weights=(model,) if isinstance(model, ModelFiles) else (),
        chat_model=chat,
        keys=lambda clips: digest_of(preamble(clips), *([clips["frames_key"]] if stills else [])),
        needs=needs,
    )


def fixed_preamble(text: str) -> Preamble:
    return lambda clips: pd.Series(text, index=clips.index, dtype="str")
