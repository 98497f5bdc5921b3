"""How a stage declares itself: its version, the settings that it depends on, and what its jobs ask for."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from pathlib import Path
from typing import Literal

from reelsift.config.settings import Cluster, Settings
from reelsift.models.hub import Fetchable
from reelsift.storage.files import read_cached_json
from reelsift.storage.layout import Layout


class Scope(Enum):
    """What one job of a stage covers."""

    CPU_PACK = "cpu pack"
    GPU_PACK = "gpu pack"
    RUN = "run"
    EXPERIMENT = "experiment"


@dataclass(frozen=True)
class Experiment:
    name: str  # Empty for the configuration itself.
    settings: Settings
    fingerprints: Mapping[str, str]  # Of the settings behind each stage that it has.


@dataclass(frozen=True, kw_only=True)
class Resources:
    """Of a job's first try."""

    threads: int = 1  # On a cluster.
    mem_mb: int = 1000
    minutes: float = 10
    gpu: bool = False
    downloads: bool = False
    # On one machine. A job with a model takes all the cores, so that only one model is in memory at a time.
    local_cores: Literal["one", "share", "all"] = "one"


@dataclass(frozen=True, kw_only=True)
class Workload:
    """The size of a job, from counts that need no look at any clip. They are 0 until the job's inputs exist."""

    experiments: list[Settings]
    videos: int
    size_bytes: int
    is_remote: bool
    has_unreviewed_clips: bool  # Of reference videos, or brought in by a person.
    clips: int = 0  # The candidates of its packs.
    assigned: Mapping[str, int] = field(default_factory=dict)  # What the checkpoint found for it to do.
    inputs: list[Path] = field(default_factory=list)  # For a stage that follows one other: that one's output.

    @property
    def settings(self) -> Settings:
        return self.experiments[0]

    @property
    def cluster(self) -> Cluster:
        return self.settings.cluster


def is_whole_json(output: Path, layout: Layout) -> bool:
    return read_cached_json(output) is not None


@dataclass(frozen=True, kw_only=True, eq=False)
class Stage:
    """A job's main output is `work/FOLDER/KEY/PACK.ENDING`. The key covers all that the result depends on."""

    name: str
    scope: Scope
    resources: Callable[[Workload], Resources]
    version: int = 1  # Raise it whenever a change in the code changes the stage's results.
    follows: tuple["Stage", ...] = ()  # The stages whose results it reads.
    depends_on: Callable[[Settings], object] = lambda settings: None  # Its own settings, as JSON-like values.
    columns: object = None  # Those that it writes, so that a new one has its jobs run again.
    is_on: Callable[[Settings], object] = lambda settings: True
    # Experiments for which this is equal share one job, even where their other settings differ.
    shared_by: Callable[[Experiment], object] | None = None
    most_shared_bytes: float = float("inf")  # In a run with more video than this, they do not.
    models: Callable[[Settings], Iterable[Fetchable]] = lambda settings: ()
    assigns: tuple["Stage", ...] = ()  # Its output says which packs need a job of these stages.
    holds_downloads: bool = False  # Its output names downloaded files, which are deleted once they are split.
    rule: str = ""  # Where that is not its name.
    has_output: bool = True  # In work/. The pages have fixed names instead.
    ending: str = "json"
    # Whether an output can be trusted. If not, its job runs again.
    is_whole: Callable[[Path, Layout], bool] = is_whole_json

    @property
    def folder(self) -> str:
        return self.rule or self.name

    @cached_property
    def lineage(self) -> frozenset["Stage"]:
        """Itself, and all the stages that it follows, directly or not."""
        return frozenset({self}).union(*(stage.lineage for stage in self.follows))
