"""The one protocol of all measures, whether every run takes them or the user switches them on."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from reelsift.models.backends import ChatModel
from reelsift.models.hub import Fetchable, ModelFiles
from reelsift.models.request import ModelReply
from reelsift.storage.files import fingerprint
from reelsift.video.stored_clip import StoredClip

if TYPE_CHECKING:
    import pandas as pd

    from reelsift.measures.context import MeasureContext

MeasureStage = Literal["score", "measure", "sound", "caption"]
Run = Callable[["MeasureContext", Iterable[StoredClip]], Iterator[ModelReply]]


@dataclass(frozen=True, kw_only=True)
class Measure:
    """A measure as one configuration has it. It is made often, so it loads nothing until `run`."""

    name: str
    stage: MeasureStage  # The rule that takes it. All that `score` takes is always on.
    columns: Mapping[str, type]
    run: Run  # Loads what it needs, and gives an answer for each clip under the clip's `key`.
    rank: int = 0  # The order within a stage: cheap before dear, and those that share a model side by side.
    seconds_per_clip: float = 0.01  # Roughly, in a cluster job.
    depends_on: object = None  # The settings and prompts that its answers depend on, as JSON-like values.
    version: int = 1  # To be raised when a change in the code changes its answers.
    weights: tuple[ModelFiles, ...] = ()
    chat_model: ChatModel | None = None
    # Each clip's key in the journal. Clips with the same one share an answer, and those with none get none.
    keys: "Callable[[pd.DataFrame], pd.Series]" = field(default=lambda clips: clips["frames_key"])
    needs: tuple[str, ...] = ()  # Measures that it switches on.
    # The keys of journalled answers that point into a file which is gone, and so have to be taken again.
    lost_keys: "Callable[[pd.DataFrame, Path], pd.Index] | None" = None

    @cached_property
    def journal(self) -> str:
        names = [(weights.sha256 or weights.name) for weights in self.weights]
        chat = self.chat_model and self.chat_model.answers_depend_on
        return f"{self.name}-{fingerprint(self.version, list(self.columns), self.depends_on, names, chat)}"

    @property
    def models(self) -> list[Fetchable]:
        """What a job has to find on the file system."""
        if self.chat_model and self.chat_model.runs_in_job:
            return [*self.weights, self.chat_model]
        return list(self.weights)


def each_clip(measure: Callable[[StoredClip], Mapping[str, Any]]) -> Run:
    """The `run` of a measure that needs nothing but the clip. `measure` returns the clip's columns."""
    return lambda context, clips: (ModelReply(clip.key, measure(clip)) for clip in clips)


@cache
def shipped(name: str) -> str:
    return (Path(__file__).parent / "prompts" / name).read_text(encoding="utf-8").strip()
