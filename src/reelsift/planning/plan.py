"""A run's frozen settings and packs, and the jobs that follow from them. Jobs read this and never the configuration."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from reelsift.config.load import variants
from reelsift.config.settings import Settings
from reelsift.errors import ReelsiftError
from reelsift.selection.decisions.decision import Decision
from reelsift.storage.files import fingerprint, read_json, write_json
from reelsift.storage.layout import Job, Layout

PACK_STAGES = ("download", "ffprobe", "split", "score")
MODEL_STAGES = ("measure", "review", "embed")
LATE_STAGES = ("sound", "caption")
EXPORT_STAGES = ("cut", "recaption", "export")
STAGES = (*PACK_STAGES, *MODEL_STAGES, "dedup", *LATE_STAGES, "select", *EXPORT_STAGES)
REREADING_STAGES = ("sound", "cut")  # They open the sources again, so remote ones are fetched again.
PER_CPU_PACK = (*PACK_STAGES, *REREADING_STAGES, "refetch")
PER_GPU_PACK = (*MODEL_STAGES, "caption", "recaption")
EVERYTHING = "all"


@dataclass(frozen=True)
class Pack:
    name: str
    gpu_pack: str
    earlier: list[str]
    videos: int
    size_bytes: int
    retired: list[str]  # Its videos that are not, or no longer, this run's sources.
    reference: list[str]  # Its videos whose matches are to be removed.
    is_remote: bool = False
    rows: str = ""  # The name of the file with what the sources say about its videos, if they say anything.


@dataclass(frozen=True)
class Totals:
    """Of the usable sources, before and after sampling."""

    listed_videos: int
    listed_bytes: int
    run_videos: int
    run_bytes: int
    passed_over_files: int
    knows_sizes: bool


@dataclass(frozen=True)
class Plan:
    settings: Settings
    packs: list[Pack]
    totals: Totals
    on_cluster: bool
    decisions: dict[str, list[Decision]]  # By video, oldest first.
    keys: dict[str, dict[str, str]]  # Stage → experiment → fingerprint. Experiments with the same one share its jobs.

    @classmethod
    def load(cls, path: Path) -> Self:
        content = read_json(path)
        return cls(
            Settings(**content["settings"]),
            [Pack(**pack) for pack in content["packs"]],
            Totals(**content["totals"]),
            content["on_cluster"],
            {video: [Decision(**row) for row in rows] for video, rows in content["decisions"].items()},
            content["keys"],
        )

    def freeze(self) -> Path:
        content = {**asdict(self), "settings": self.settings.model_dump()}
        path = self.layout.plans / f"{fingerprint(content)}.json"
        write_json(path, content)
        return path

    @cached_property
    def layout(self) -> Layout:
        return Layout(Path(self.settings.out))

    @cached_property
    def variants(self) -> dict[str, Settings]:
        return variants(self.settings)

    @cached_property
    def unaided(self) -> Self:
        """As if no person had decided anything."""
        return replace(self, decisions={}) if self.decisions else self

    @cached_property
    def gpu_packs(self) -> dict[str, list[Pack]]:
        """By a name that changes with the videos in use, since a model job answers for just those."""
        members = defaultdict(list)
        for pack in self.packs:
            members[pack.gpu_pack].append(pack)
        return {f"{name}-{roles_of(packs)}": packs for name, packs in members.items()}

    def job(self, stage: str, experiment: str, video: str = EVERYTHING) -> Job:
        # Downloads are deleted once they are split, so each split setting fetches them under its own name.
        is_fetched = stage in ("download", "ffprobe") and self._packs_by_name[video].is_remote
        return Job(stage, self.keys["split" if is_fetched else stage][experiment], video)

    def jobs(
        self, stage: str, experiments: Iterable[str] | None = None, videos: Iterable[str] | None = None
    ) -> list[Job]:
        """Of all the experiments and packs, or of those given. An experiment that lacks the stage has none."""
        names = self.keys[stage] if experiments is None else [e for e in experiments if e in self.keys[stage]]
        every = self._packs_by_name if stage in PER_CPU_PACK else self.gpu_packs if stage in PER_GPU_PACK else None
        packs = list(videos or every or [EVERYTHING])
        return list(dict.fromkeys(self.job(stage, name, video) for name in names for video in packs))

    def experiments_of(self, job: Job) -> list[str]:
        job = self.reader_of(job) if job.stage == "refetch" else job
        return [name for name in self.keys[job.stage] if self.job(job.stage, name, job.video) == job]

    def settings_of(self, job: Job) -> Settings:
        return self.variants[self.experiments_of(job)[0]]

    def packs_of(self, job: Job) -> list[Pack]:
        if job.stage in PER_CPU_PACK:
            return [self._packs_by_name[job.video]]
        return self.gpu_packs[job.video] if job.stage in PER_GPU_PACK else self.packs

    @cached_property
    def _packs_by_name(self) -> dict[str, Pack]:
        return {pack.name: pack for pack in self.packs}

    def refetch_for(self, job: Job) -> Job | None:
        is_needed = job.stage in REREADING_STAGES and self.packs_of(job)[0].is_remote
        return replace(job, stage="refetch") if is_needed else None

    def reader_of(self, refetch: Job) -> Job:
        return replace(refetch, stage=next(s for s in REREADING_STAGES if refetch.settings in self.keys[s].values()))

    def needs(self, job: Job) -> list[Job]:
        """The jobs whose outputs this one reads, other than the fetching of models."""
        if job.stage == "refetch":
            return self._results_read_by(self.reader_of(job))
        return [*self._results_read_by(job), *filter(None, [self.refetch_for(job)])]

    def _results_read_by(self, job: Job) -> list[Job]:
        names = self.experiments_of(job)
        if job.stage in PACK_STAGES:
            before = PACK_STAGES[: PACK_STAGES.index(job.stage)]
            return [self.job(before[-1], names[0], job.video)] if before else []
        stages = {
            "measure": ["split", "score"],
            "review": ["split", "score", "measure"],
            "embed": ["split", "score", "measure", "review"],
            "dedup": ["split", "score", *MODEL_STAGES],
            "sound": ["split", "score", "dedup"],
            "caption": ["split", "score", "dedup", "sound"],
            "select": ["split", "score", *MODEL_STAGES, "dedup", *LATE_STAGES],
            "cut": ["select"],
            "recaption": ["cut"],
            "export": ["cut", "recaption"],
            "evaluate": ["select", "export"],
            "report": ["select"],
            "compare": ["select", "evaluate"],
        }[job.stage]
        cpu_packs = [pack.name for pack in self.packs_of(job)]
        gpu_packs = [job.video] if job.stage in PER_GPU_PACK else list(self.gpu_packs)
        videos = (cpu_packs if s in PER_CPU_PACK else gpu_packs if s in PER_GPU_PACK else None for s in stages)
        return [need for stage, own in zip(stages, videos, strict=True) for need in self.jobs(stage, names, own)]

    def mark_of(self, job: Job) -> Path:
        """The file that says that the job is done."""
        return self.layout.stamp(self.experiments_of(job)[0]) if job.stage == "select" else self.layout.output(job)

    def moved_to(self, out: Path) -> Self:
        return replace(self, settings=self.settings.model_copy(update={"out": str(out)}))


def latest_run(out: Path) -> tuple[Plan, float]:
    """Its plan, and when it started."""
    layout = Layout(out.resolve())
    if not layout.latest_run.exists():
        raise ReelsiftError(f"no run has been started in {out}")
    latest = read_json(layout.latest_run)
    return Plan.load(layout.plans / latest["plan"]).moved_to(layout.out), latest["started"]


def roles_of(packs: list[Pack]) -> str:
    return fingerprint([(pack.name, pack.retired, pack.reference, pack.rows) for pack in packs])
