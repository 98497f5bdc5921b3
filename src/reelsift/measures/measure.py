"""What an optional measure has to offer, and what it is given to work with."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeVar

import pandas as pd

from reelsift.config.settings import Review
from reelsift.models.request import LanguageModel, ModelReply
from reelsift.records import Video
from reelsift.storage.files import fingerprint

if TYPE_CHECKING:
    from reelsift.jobs.vectors import FrameVectors

Stage = Literal["measure", "sound", "caption"]
Loaded = TypeVar("Loaded")


@dataclass(frozen=True)
class ModelFiles:
    """Something to fetch: a Hugging Face id, a URL or a local path."""

    name: str
    holds: str = "config.json"  # A file that a folder of the right kind has.
    label: str = ""  # A class that it must know.
    sha256: str = ""  # Given for a single file.


class Workbench(Protocol):
    threads: int
    clips: pd.DataFrame  # All the candidates of the job, rejected ones too.
    folder: Path  # The measure's journal, beside which it may keep files.

    def path(self, weights: ModelFiles) -> str: ...

    def loaded(self, name: object, load: Callable[[], Loaded]) -> Loaded:
        """The model of that name, which stays in memory until another is asked for."""

    def language_model(self) -> LanguageModel: ...

    def vectors(self) -> "FrameVectors": ...

    def videos(self, video_ids: Iterable[str]) -> list[Video]:
        """Their records. A remote one is not there to be opened."""

    def at_hand(self, videos: list[Video]) -> list[Video]:
        """The same records, each with a `path` that can be opened, or failed with the cause."""

    def subtitle_file(self, url: str) -> Path:
        """Where it was downloaded to, if it could be."""


@dataclass(frozen=True)
class Measure:
    """A measure as one configuration has it. It is made often, so it loads nothing until `run`."""

    name: str
    stage: Stage
    rank: int  # The order within a stage: cheap before dear, and those that share a model side by side.
    seconds: float  # Roughly, for a clip in a cluster job.
    columns: Mapping[str, type]
    # Loads what it needs and returns its answers about these clips, each under the clip's `key`.
    run: Callable[[Workbench, pd.DataFrame], Iterator[ModelReply]]
    depends_on: object = None  # The settings and prompts that its answers depend on, as JSON-like values.
    version: int = 1  # To be raised when a change in the code changes its answers.
    weights: tuple[ModelFiles, ...] = ()
    server: Review | None = None
    # Each clip's key in the journal. Clips with the same one share an answer, and those with none get none.
    subject: Callable[[pd.DataFrame], pd.Series] = field(default=lambda clips: clips["frames_key"])
    needs: tuple[str, ...] = ()  # Measures that it switches on.
    is_kept: bool = True  # Otherwise it is measured anew whenever its job runs.

    @cached_property
    def journal(self) -> str:
        names = [(weights.sha256 or weights.name) for weights in self.weights]
        server = self.server and self.server.model_dump(include={"backend", "model", "images", "max_answer_tokens"})
        return f"{self.name}-{fingerprint(self.version, list(self.columns), self.depends_on, names, server)}"

    @property
    def to_fetch(self) -> list[str]:
        """A name for each model that a job must find on the file system."""
        names = [repr(weights) for weights in self.weights]
        if self.server and self.server.starts_server:
            names.append(self.server.model_dump_json(include={"backend", "model", "models_dir", "server_command"}))
        return names


def digest_of(*columns: pd.Series) -> pd.Series:
    """A key for each row, which is null where the first column is."""
    rows = zip(*(column.astype("str").fillna("").tolist() for column in columns), strict=True)
    keys = [hashlib.blake2b("\0".join(row).encode(), digest_size=12).hexdigest() for row in rows]
    return pd.Series(keys, index=columns[0].index, dtype="str").where(columns[0].notna())


def text_column(clips: pd.DataFrame, name: str) -> pd.Series:
    """Null where the table has no text, or no such column."""
    column = clips.reindex(columns=[name])[name].astype("str")
    return column.where(column != "")


def compared_caption(clips: pd.DataFrame, name: str) -> pd.Series:
    own = text_column(clips, name)
    return own.fillna(text_column(clips, "given_caption")) if name == "caption" else own


def each_clip(measure: Callable[[Any], Mapping[str, Any]], clips: pd.DataFrame) -> Iterator[ModelReply]:
    return (ModelReply(clip.key, measure(clip)) for clip in clips.itertuples())


@cache
def shipped(name: str) -> str:
    return (Path(__file__).parent / "prompts" / name).read_text(encoding="utf-8").strip()
