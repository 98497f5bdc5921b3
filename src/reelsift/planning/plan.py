"""A run's frozen settings and packs, and the jobs that follow from them. Jobs read this and never the configuration."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Self

from reelsift.config.load import variants
from reelsift.config.settings import Settings
from reelsift.content import registry
from reelsift.content.measure import Measure
from reelsift.export.jobs import job_keys
from reelsift.human.decision import Decision
from reelsift.planning import fingerprints
from reelsift.storage.files import fingerprint, read_json, write_json
from reelsift.storage.layout import Job, Layout

PACK_STAGES = ("download", "ffprobe", "split", "score")
MODEL_STAGES = ("measure", "review", "embed")
LATE_STAGES = ("sound", "caption")  # After dedup: per CPU pack, and per GPU pack.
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
    decisions: dict[str, list[Decision]] = field(default_factory=dict)  # By video, oldest first.

    @classmethod
    def load(cls, path: Path) -> Self:
        content = read_json(path)
        packs = [Pack(**pack) for pack in content["packs"]]
        decisions = {video: [Decision(**row) for row in rows] for video, rows in content["decisions"].items()}
        return cls(
            Settings(**content["settings"]), packs, Totals(**content["totals"]), content["on_cluster"], decisions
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
    def gpu_packs(self) -> dict[str, list[Pack]]:
        """By a name that changes with the videos in use, since a model job answers for just those."""
        members = defaultdict(list)
        for pack in self.packs:
            members[pack.gpu_pack].append(pack)
        return {f"{name}-{_roles(packs)}": packs for name, packs in members.items()}

    @cached_property
    def _keys(self) -> dict[str, dict[str, str]]:
        """Stage → experiment → fingerprint. Experiments with the same one share the stage's jobs."""
        roles = _roles(self.packs)
        decided = [decision for _, own in sorted(self.decisions.items()) for decision in own]
        judged = fingerprint([(d.clip_id, d.accepted, d.video_frames) for d in decided if d.accepted is not None])
        own: dict[str, Callable[[Settings], str]] = {
            "download": lambda _: fingerprints.LISTED,
            "ffprobe": lambda _: fingerprints.PROBE,
            "split": fingerprints.split,
            "score": fingerprints.score,
            "dedup": lambda s: fingerprint(fingerprints.dedup(s), roles, judged),
        }
        keys = {stage: {name: key(s) for name, s in self.variants.items()} for stage, key in own.items()}
        published = fingerprints.VERSIONS["select"], asdict(self.totals)
        keys["select"] = {
            name: fingerprint(fingerprints.late_gate(s, *LATE_STAGES), roles, s.balance.model_dump(), name, published)
            for name, s in self.variants.items()
        }
        gates: dict[str, Callable[[Settings], str]] = {
            "measure": fingerprints.rule_gate,
            "sound": lambda s: fingerprint(fingerprints.late_gate(s, "sound"), roles),
            "caption": lambda s: fingerprint(fingerprints.late_gate(s, *LATE_STAGES), roles),
        }
        for stage, gate in gates.items():
            users = {name: s for name, s in self.variants.items() if registry.measures_of(s, stage)}
            keys[stage] = _model_keys(users, lambda _: "", gate)
        reviewed = {name: s for name, s in self.variants.items() if s.review.backend != "none"}
        embedded = {name: s for name, s in self.variants.items() if s.embed.enabled}
        keys["review"] = _model_keys(reviewed, fingerprints.reviewer, fingerprints.rule_gate)
        keys["embed"] = _model_keys(embedded, fingerprints.embedder, fingerprints.review_gate)
        return keys | job_keys(self.variants, keys["select"])

    def job(self, stage: str, experiment: str, video: str = EVERYTHING) -> Job:
        # Downloads are deleted once they are split, so each split setting fetches them under its own name.
        is_fetched = stage in ("download", "ffprobe") and self._packs_by_name[video].is_remote
        return Job(stage, self._keys["split" if is_fetched else stage][experiment], video)

    def jobs(self, stage: str, experiments: Iterable[str] | None = None) -> list[Job]:
        names = self._keys[stage] if experiments is None else [e for e in experiments if e in self._keys[stage]]
        videos: Iterable[str] = [EVERYTHING]
        if stage in (*PACK_STAGES, "sound", "cut"):
            videos = [pack.name for pack in self.packs]
        elif stage in (*MODEL_STAGES, "caption"):
            videos = self.gpu_packs
        return list(dict.fromkeys(self.job(stage, name, video) for name in names for video in videos))

    def experiments_of(self, job: Job) -> list[str]:
        return [name for name in self._keys[job.stage] if self.job(job.stage, name, job.video) == job]

    def settings_of(self, job: Job) -> Settings:
        return self.variants[self.experiments_of(job)[0]]

    def packs_of(self, job: Job) -> list[Pack]:
        if job.stage in (*PACK_STAGES, "sound", "cut"):
            return [self._packs_by_name[job.video]]
        return self.gpu_packs[job.video] if job.stage in (*MODEL_STAGES, "caption") else self.packs

    def measures_of(self, job: Job) -> list[Measure]:
        return [m for name in self.experiments_of(job) for m in registry.measures_of(self.variants[name], job.stage)]

    @cached_property
    def _packs_by_name(self) -> dict[str, Pack]:
        return {pack.name: pack for pack in self.packs}

    def needs(self, job: Job) -> list[Job]:
        """The jobs whose outputs this one reads, other than the fetching of models."""
        names = self.experiments_of(job)
        if job.stage == "cut":
            return [self.job("select", name) for name in names]
        if job.stage == "export":
            return self.jobs("cut", names)
        if job.stage == "evaluate":  # And the export, where there is one.
            return [self.job("select", names[0])]
        if job.stage in PACK_STAGES:
            before = PACK_STAGES[: PACK_STAGES.index(job.stage)]
            return [self.job(before[-1], names[0], job.video)] if before else []
        needed = [self.job(stage, names[0], pack.name) for stage in ("split", "score") for pack in self.packs_of(job)]
        if job.stage in MODEL_STAGES:
            earlier = MODEL_STAGES[: MODEL_STAGES.index(job.stage)]
            needed += [
                self.job(stage, name, job.video) for stage in earlier for name in names if name in self._keys[stage]
            ]
        elif job.stage in LATE_STAGES:
            needed += self.jobs("dedup", names)
            if job.stage == "caption":
                heard = [name for name in names if name in self._keys["sound"]]
                needed += [self.job("sound", name, pack.name) for name in heard for pack in self.packs_of(job)]
        else:
            needed += [other for stage in MODEL_STAGES for other in self.jobs(stage, names)]
        if job.stage == "select":
            needed += [other for stage in ("dedup", *LATE_STAGES) for other in self.jobs(stage, names)]
        return list(dict.fromkeys(needed))

    def fetch_job(self, job: Job) -> Job | None:
        """The job that fetches a model job's model; none where a server elsewhere has it."""
        if job.stage in registry.STAGES:
            to_fetch = {need for measure in self.measures_of(job) for need in measure.to_fetch}
            return Job("fetch", fingerprint(sorted(to_fetch)), job.stage) if to_fetch else None
        settings = self.settings_of(job)
        review = settings.review
        if job.stage == "embed" or review.backend == "builtin":
            return Job("fetch", fingerprint(settings.embed.model), "embed")
        if review.starts_server:
            wanted = review.model_dump(include={"backend", "model", "models_dir"}), review.fetches_from_hub
            return Job("fetch", fingerprint(wanted), "review")
        return None

    def settings_for_fetch(self, fetch: Job) -> Settings:
        users = (self.job(stage, name) for stage in MODEL_STAGES for name in self._keys[stage])
        return next(self.settings_of(user) for user in users if self.fetch_job(user) == fetch)

    def moved_to(self, out: Path) -> Self:
        return replace(self, settings=self.settings.model_copy(update={"out": str(out)}))


def _roles(packs: list[Pack]) -> str:
    return fingerprint([(pack.name, pack.retired, pack.reference, pack.rows) for pack in packs])


def _model_keys(
    users: dict[str, Settings], model: Callable[[Settings], str], gate: Callable[[Settings], str]
) -> dict[str, str]:
    """One job serves all the experiments that ask one model about the same clips, whatever their thresholds."""
    group = {name: (fingerprints.score(settings), model(settings)) for name, settings in users.items()}
    gates = defaultdict(set)
    for name, settings in users.items():
        gates[group[name]].add(gate(settings))
    return {name: fingerprint(group[name], sorted(gates[group[name]])) for name in users}
