"""A run's frozen settings and packs, and the names of its jobs. Jobs get this and never the configuration."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from reelsift.config.load import variants
from reelsift.config.settings import Settings
from reelsift.selection.decisions.decision import Decision
from reelsift.selection.summary import Totals
from reelsift.stages import score, select, split
from reelsift.stages.assignments import Jobs, gpu_wildcard
from reelsift.stages.stage import Experiment, Scope, Stage
from reelsift.storage.files import as_json, fingerprint, name_by_content, read_cached_json, write_once
from reelsift.storage.layout import Layout
from reelsift.storage.packs import PackFiles
from reelsift.workflow.keys import settings_record
from reelsift.workflow.model_names import with_model_names
from reelsift.workflow.stages import STAGES

EVERYTHING = "all"  # In place of a pack's name, for the jobs that cover the whole run.


@dataclass(frozen=True, kw_only=True)
class Pack:
    name: str
    gpu_pack: str
    videos: int
    size_bytes: int
    is_remote: bool
    roster: str  # The name of its roster's file.
    roles: str  # The fingerprint of the roster without its paths, so that a move changes no result's name.
    has_unreviewed_clips: bool = False


@dataclass(frozen=True)
class Job:
    stage: Stage
    key: str
    video: str  # The name of a pack.

    @property
    def name(self) -> str:
        return f"{self.stage.folder}/{self.key}/{self.video}"


@dataclass(frozen=True, kw_only=True)
class Plan:
    settings: Settings
    packs: list[Pack]
    totals: Totals
    on_cluster: bool
    directory: str  # Snakemake's working directory, from which the paths of users' own rules start.
    fingerprints: dict[str, dict[str, str]]  # Experiment → stage → fingerprint of its settings.
    keys: dict[str, dict[str, str]]  # Stage → experiment → the key of its jobs.
    model_names: dict[str, dict[str, str]] = field(default_factory=dict)  # Experiment → back end → name in journals.
    needless: list[str] = field(default_factory=list)  # Model jobs whose answers earlier jobs have all given.
    decisions_on_other_videos: list[Decision] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # For the user, at the end of the run.

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> Self:
        parsed: dict[str, Any] = {
            "settings": Settings(**content["settings"]),
            "packs": [Pack(**pack) for pack in content["packs"]],
            "totals": Totals(**content["totals"]),
            "decisions_on_other_videos": [Decision(**row) for row in content["decisions_on_other_videos"]],
        }
        return cls(**content | parsed)

    def freeze(self) -> Path:
        content = as_json({**asdict(self), "settings": self.settings.model_dump()})
        path = self.layout.plans / f"{name_by_content(content)}.json"
        write_once(path, content)
        return path

    def moved_to(self, out: Path) -> Self:
        return replace(self, settings=self.settings.model_copy(update={"out": str(out)}))

    @cached_property
    def layout(self) -> Layout:
        return Layout(Path(self.settings.out))

    @cached_property
    def experiments(self) -> dict[str, Experiment]:
        named = with_model_names(variants(self.settings), self.model_names)
        return {name: Experiment(name, own, self.fingerprints[name]) for name, own in named.items()}

    def job(self, stage: Stage, experiment: str, video: str = EVERYTHING) -> Job:
        # Downloads are deleted once they are split, so each split setting fetches them under its own name.
        is_fetched = stage.holds_downloads and self.packs_named(video)[0].is_remote
        return Job(stage, self.keys[split.STAGE.name if is_fetched else stage.name][experiment], video)

    def jobs(self, stage: Stage, experiments: Iterable[str] | None = None, video: str = EVERYTHING) -> list[Job]:
        """A planned stage's jobs for these experiments, and for the videos of this pack. By default, all."""
        keys = self.keys.get(stage.name, {})
        # One experiment stands for all that have the same jobs.
        telling = self.keys[split.STAGE.name] if stage.holds_downloads else keys
        names = {telling[name]: name for name in (keys if experiments is None else experiments) if name in keys}
        jobs = (self.job(stage, name, pack) for name in names.values() for pack in self.pack_names(stage.scope, video))
        return [job for job in dict.fromkeys(jobs) if job.name not in self._needless]

    def assigned_jobs(self, assigner: Job, video: str = EVERYTHING) -> list[Job]:
        """What the checkpoint has found to do for the videos of this pack. Nothing, until it has run."""
        own = {name for pack in self.packs_named(video) for name in (pack.name, gpu_wildcard(pack.gpu_pack))}
        by_stage = self.assignment(assigner).items()
        return [Job(STAGES[stage], assigner.key, pack) for stage, packs in by_stage for pack in packs if pack in own]

    def assignment(self, assigner: Job) -> Jobs:
        index = self.output(assigner)
        version = index.stat().st_mtime_ns if index.exists() else 0
        if self._assignments.get(assigner, (None,))[0] != version:
            self._assignments[assigner] = version, (read_cached_json(index) or {}).get("jobs", {})
        return self._assignments[assigner][1]

    def pack_names(self, scope: Scope, video: str = EVERYTHING) -> list[str]:
        """The names under which jobs of this scope cover the videos of a pack."""
        if scope is Scope.CPU_PACK:
            return [pack.name for pack in self.packs_named(video)]
        if scope is Scope.GPU_PACK:
            return list(dict.fromkeys(self._gpu_job_names[pack.gpu_pack] for pack in self.packs_named(video)))
        return [EVERYTHING]

    def packs_named(self, video: str) -> list[Pack]:
        """The CPU packs behind the wildcard `video`."""
        return self._packs_by_name[video]

    def owner_of(self, key: str) -> tuple[Stage, list[Experiment]]:
        """The stage that a key was made for, and the experiments that share it."""
        return self._owners[key]

    def output(self, job: Job) -> Path:
        """The file that says that the job is done."""
        if job.stage is select.STAGE:
            return self.layout.stamp(self.owner_of(job.key)[1][0].name)
        return self.layout.work / f"{job.name}.{job.stage.ending}"

    def stamp_of(self, experiment: str) -> str:
        """Stands for all that goes into an experiment's tables, whose names are fixed and so cannot say it."""
        others = [vars(decision) for decision in self.decisions_on_other_videos]
        own = self.keys[select.STAGE.name][experiment], settings_record(self.experiments[experiment].settings)
        return fingerprint(own, [pack.roster for pack in self.packs], vars(self.totals), others)

    def pack_files(self, experiment: str, pack: Pack) -> PackFiles:
        """For commands. A job has its files from its rule."""
        scans, clips = (self.output(self.job(stage, experiment, pack.name)) for stage in (split.STAGE, score.STAGE))
        wildcards = {"score": self.keys[score.STAGE.name][experiment], "video": pack.name}
        patterns = self.settings.rule_columns.items()
        return PackFiles(
            layout=self.layout,
            roster_file=self.layout.roster(pack.roster),
            scans=scans,
            frames=scans.with_suffix(".frames"),
            clips=clips,
            traces=clips.with_suffix(".traces"),
            rule_columns={column: Path(self.directory, pattern.format(**wildcards)) for column, pattern in patterns},
        )

    @cached_property
    def _needless(self) -> set[str]:
        return set(self.needless)

    @cached_property
    def _assignments(self) -> dict[Job, tuple[int, Jobs]]:
        return {}

    @cached_property
    def _owners(self) -> dict[str, tuple[Stage, list[Experiment]]]:
        owners: dict[str, tuple[Stage, list[Experiment]]] = {}
        for stage, keys in self.keys.items():
            for name, key in keys.items():
                owners.setdefault(key, (STAGES[stage], []))[1].append(self.experiments[name])
        return owners

    @cached_property
    def _gpu_packs(self) -> dict[str, list[Pack]]:
        members = defaultdict(list)
        for pack in self.packs:
            members[pack.gpu_pack].append(pack)
        return members

    @cached_property
    def _gpu_job_names(self) -> dict[str, str]:
        """They change with the videos in use, since a model job answers for just those."""
        return {
            name: f"{name}-{fingerprint([pack.roles for pack in packs])}" for name, packs in self._gpu_packs.items()
        }

    @cached_property
    def _packs_by_name(self) -> dict[str, list[Pack]]:
        by_job_name = {self._gpu_job_names[name]: packs for name, packs in self._gpu_packs.items()}
        assigned = {gpu_wildcard(name): packs for name, packs in self._gpu_packs.items()}
        return {EVERYTHING: self.packs, **assigned, **by_job_name, **{pack.name: [pack] for pack in self.packs}}
