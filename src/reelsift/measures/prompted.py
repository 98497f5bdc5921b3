"""What the measures that ask a language model share: who is asked, and how."""

from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd

from reelsift.config.content import SMALL_CAPTIONER
from reelsift.config.settings import Review, Settings
from reelsift.errors import ReelsiftError
from reelsift.measures.measure import Measure, ModelFiles, Workbench, digest_of
from reelsift.models.request import Form, ModelReply, ModelRequest
from reelsift.storage.scans import read_stills

SECONDS = {"builtin": 2, "ollama": 10, "openai": 3}


def server_of(settings: Settings) -> Review | None:
    """None where the model in this process speaks."""
    backend = settings.caption.backend or settings.review.backend
    if backend in ("builtin", "none"):
        return None
    if backend == "openai" and not (settings.review.url or settings.review.server_command):
        raise ReelsiftError("in the configuration: caption.backend openai needs review.url or review.server_command")
    return settings.review.model_copy(update={"backend": backend})


def needs_server(settings: Settings, what: str) -> None:
    if server_of(settings) is None:
        raise ReelsiftError(
            f"in the configuration: the builtin captioner is too small for {what}; "
            "set review.backend or caption.backend to ollama or openai"
        )


def prompted_measure(
    name: str,
    rank: int,
    settings: Settings,
    form: Form,
    context: Callable[[pd.DataFrame], pd.Series],
    stills: slice | None,
    needs: tuple[str, ...] = (),
) -> Measure:
    """A measure that fills in `form` once a clip. A clip whose `context` is null is not asked about."""
    server, caption = server_of(settings), settings.caption
    if caption.builtin_model == SMALL_CAPTIONER and caption.language.lower() not in ("english", "en"):
        needs_server(settings, f"captions in {caption.language}")

    def request(clip: Any) -> ModelRequest:
        return ModelRequest(clip.key, read_stills(clip)[stills] if stills else [], clip.context)

    def run(bench: Workbench, clips: pd.DataFrame) -> Iterator[ModelReply]:
        return bench.language_model().fill_in(form, map(request, clips.assign(context=context(clips)).itertuples()))

    return Measure(
        name,
        "caption",
        rank,
        SECONDS[server.backend if server else "builtin"],
        form.columns,
        run,
        depends_on=(form.prompt, str(stills)),
        weights=() if server else (ModelFiles(caption.builtin_model),),
        server=server,
        subject=lambda clips: digest_of(context(clips), *([clips["frames_key"]] if stills else [])),
        needs=needs,
    )


def fixed_context(text: str) -> Callable[[pd.DataFrame], pd.Series]:
    return lambda clips: pd.Series(text, index=clips.index, dtype="str")
