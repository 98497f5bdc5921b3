"""What the rules ask for: the paths behind their patterns, their settings, and the size of their jobs."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NoReturn

from reelsift.config.files import read_yaml
from reelsift.config.load import MAIN, validate, variants, with_absolute_paths
from reelsift.config.settings import Settings
from reelsift.errors import ERROR_PREFIX, ReelsiftError
from reelsift.stages import export, report, select
from reelsift.stages.stage import Experiment, Stage
from reelsift.storage.files import read_json
from reelsift.storage.layout import COMPARISON, PAGES, RESOLVED_CONFIG, TABLES, Layout
from reelsift.workflow.closing import write_closing_lines
from reelsift.workflow.latest import has_kept_its_times
from reelsift.workflow.launch import DOWNLOADERS, launch
from reelsift.workflow.plan import EVERYTHING, Job, Plan
from reelsift.workflow.redo import fetch_jobs
from reelsift.workflow.snakemake_adapter import SnakemakeSession
from reelsift.workflow.stages import STAGES
from reelsift.workflow.start import free_downloads

Wildcards = Any
InputFunction = Callable[[Wildcards], str | list[str]]
HIDDEN_JOBS = (
    "The checkpoint `assign` has yet to run, so a dry run cannot list the jobs that it may add: "
    "refetch, sound, caption, cut and recaption, each only for the packs that need them."
)
RULE_AFTER = {"sound": "select", "caption": "select", "refetch": "export", "cut": "export", "recaption": "export"}
STAGE_IN_PATTERN = re.compile(r"{(?!video})(\w+)}")


class Flow:
    """A pattern is a path within work/. `{video}` in it is a pack, and the name of a stage is that stage's key."""

    plan: Plan  # There is one from the moment that Snakemake builds its DAG.

    @classmethod
    def of(cls, session: SnakemakeSession, config: Mapping[str, Any], checkpoints: Any, scripts: Path) -> "Flow":
        flow = session.once(session.module_name, lambda: cls(session, config, scripts))
        flow._checkpoint_namespaces.append(checkpoints)
        return flow

    def __init__(self, session: SnakemakeSession, config: Mapping[str, Any], scripts: Path) -> None:
        self.session = session
        self._checkpoint_namespaces: list[Any] = []
        self._plan_variable = f"REELSIFT_PLAN_{session.module_name}".rstrip("_")
        self._trusts_times = True
        try:
            self.settings = self._read_settings(config)
        except ReelsiftError as error:
            _stop(error)
        self.experiment_names = list(variants(self.settings))
        self._layout = Layout(self._as_rules_name_it(Path(self.settings.out)))
        session.limit_resource(DOWNLOADERS, 1)
        session.ignore_times_of_scripts(scripts)
        session.before_dag(self._prepare)

    def _read_settings(self, config: Mapping[str, Any]) -> Settings:
        if self.session.is_inside_job:  # The frozen plan stands in for `config`, so that no edit can reach a job.
            self.plan = Plan.from_json(read_json(Path(os.environ[self._plan_variable])))
            return self.plan.settings
        for path in self.session.config_files:
            read_yaml(path)  # For the mistakes that Snakemake's own reader lets pass.
        settings = with_absolute_paths(validate(config))
        if set(str(self._as_rules_name_it(Path(settings.out)))) & set("{}"):
            raise ReelsiftError(
                f"Snakemake cannot write to a path with braces, such as {settings.out}; choose another `out`"
            )
        return settings

    def _prepare(self) -> None:
        self.session.keep_when_job_fails(lambda path: path.absolute().parent in self._results_folders)
        if self.session.is_inside_job:
            return
        try:
            self.plan, to_redo = launch(self.settings, self.session, self._plan_variable)
        except (ReelsiftError, OSError) as error:
            _stop(error)
        self.session.force(map(self._output_of, to_redo))
        if not self.session.executes_jobs:
            self.session.tell_of_hidden_jobs(HIDDEN_JOBS)
        self.session.keep_wanting(self._last_receipts())
        self.session.extend_until(RULE_AFTER)
        # A real run has just put the times of a copied folder in order. A dry run writes nothing, and ignores them.
        self._trusts_times = self.session.executes_jobs or has_kept_its_times(self.plan.layout)

    # Paths with wildcards, for outputs.

    def work(self, pattern: str) -> str:
        return str(self._layout.work / pattern)

    def logs(self, pattern: str) -> str:
        return str(self._layout.logs / pattern)

    def out(self, pattern: str) -> str:
        """`{experiment}` in it is `experiments/NAME/`, or empty for the configuration itself."""
        return str(self._layout.out / pattern)

    def of_each_experiment(self, name: str) -> list[str]:
        return [str(self._layout.results(experiment) / name) for experiment in self.experiment_names]

    @property
    def pages(self) -> list[tuple[str, str, str]]:
        """Each with its category and its name in Snakemake's own report."""
        folders = {name or "Results": self._layout.results(name) for name in self.experiment_names}
        return [(str(folder / path), name, page) for name, folder in folders.items() for page, path in PAGES.items()]

    # Input functions.

    def targets(self, _: Wildcards) -> list[str]:
        comparison = [self.out(path) for path in COMPARISON]
        tables = [path for name in TABLES for path in self.of_each_experiment(name)]
        pages = [path for path, *_ in self.pages]
        return [*self.of_each_experiment(RESOLVED_CONFIG), *comparison, *pages, *tables, *self._last_receipts()]

    def upstream(self, pattern: str) -> InputFunction:
        """An earlier stage's files for a job's videos and experiments. There are none if that stage is off."""
        stage = STAGES[STAGE_IN_PATTERN.findall(pattern)[0]]
        template = self.work(STAGE_IN_PATTERN.sub("{key}", pattern))

        def paths(wildcards: Wildcards) -> str | list[str]:
            found = [template.format(key=job.key, video=job.video) for job in self._earlier_jobs(stage, wildcards)]
            found = self._tracked(found)
            return found[0] if len(found) == 1 else found

        return paths

    def assigned(self, pattern: str) -> InputFunction:
        """The files of those jobs of a stage that the checkpoint has assigned. The pattern's folder names the stage."""
        stage, placeholder = STAGES[pattern.partition("/")[0]], STAGE_IN_PATTERN.findall(pattern)[0]
        template = self.work(STAGE_IN_PATTERN.sub("{key}", pattern))

        def paths(wildcards: Wildcards) -> list[str]:
            key, video = self.job_of(wildcards)
            if placeholder in STAGES:
                assigners = self._earlier_jobs(STAGES[placeholder], wildcards)
                self._await(assigners)
            else:  # The job is itself one that the checkpoint assigned.
                assigners = [Job(self.plan.owner_of(key)[0], key, EVERYTHING)]
            jobs = (job for assigner in assigners for job in self.plan.assigned_jobs(assigner, video))
            return self._tracked(template.format(key=job.key, video=job.video) for job in jobs if job.stage is stage)

        return paths

    def shares(self, pattern: str) -> InputFunction:
        """What the checkpoint wrote for each of a job's CPU packs."""

        def paths(wildcards: Wildcards) -> list[str]:
            packs = self.plan.packs_named(wildcards.video)
            return self._tracked(self.work(pattern).format(assign=wildcards.assign, video=pack.name) for pack in packs)

        return paths

    def tables(self, name: str) -> InputFunction:
        """This final table of each of a job's experiments."""

        def paths(wildcards: Wildcards) -> list[str]:
            jobs = self._earlier_jobs(select.STAGE, wildcards)
            return self._tracked(str(self._layout.results(self.experiments_of(job.key)[0].name) / name) for job in jobs)

        return paths

    def stamps(self, wildcards: Wildcards) -> list[str]:
        """For each of a job's experiments, the file that says what its tables were made with."""
        return self._tracked(map(self._output_of, self._earlier_jobs(select.STAGE, wildcards)))

    def rule_columns(self, wildcards: Wildcards) -> list[str]:
        """The outputs of the user's own rules: for each pack, one for each column."""
        patterns = self.settings.rule_columns.values()
        jobs = self._earlier_jobs(STAGES["score"], wildcards) if patterns else []
        return [pattern.format(score=job.key, video=job.video) for job in jobs for pattern in patterns]

    def models(self, rule: str) -> InputFunction:
        """The notes that say where the models of a job lie."""

        def paths(wildcards: Wildcards) -> list[str]:
            key = self.job_of(wildcards)[0]
            return list(map(self._output_of, fetch_jobs(self.plan, self.stage_of(rule, key), key)))

        return paths

    # What a job's wildcards stand for.

    def job_of(self, wildcards: Wildcards) -> tuple[str, str]:
        """The job's key, and the name of its pack."""
        values = dict(wildcards.items())
        video = values.pop("video", EVERYTHING)
        if "experiment" in values:
            return self.plan.job(select.STAGE, Path(values["experiment"]).name).key, video
        return next(iter(values.values()), None) or self.plan.job(report.STAGE, MAIN).key, video

    def stage_of(self, rule: str, key: str) -> Stage:
        return STAGES.get(rule) or self.plan.owner_of(key)[0]

    def experiments_of(self, key: str) -> list[Experiment]:
        return self.plan.owner_of(key)[1]

    def finish(self) -> None:
        free_downloads(self.plan, to_redo=[])
        print(write_closing_lines(self.plan), file=sys.stderr)

    def _earlier_jobs(self, stage: Stage, wildcards: Wildcards) -> list[Job]:
        key, video = self.job_of(wildcards)
        owner, experiments = self.plan.owner_of(key)
        if owner.has_output and stage not in owner.lineage:
            return []
        return self.plan.jobs(stage, [experiment.name for experiment in experiments], video)

    def _last_receipts(self) -> list[str]:
        return [self._output_of(job) for stage in (select.STAGE, export.STAGE) for job in self.plan.jobs(stage)]

    def _await(self, assigners: list[Job]) -> None:
        """If the checkpoint has yet to run, Snakemake gets an exception from here, and asks again afterwards."""
        for job in assigners if not self.session.is_inside_job else ():
            namespace = next(own for own in reversed(self._checkpoint_namespaces) if hasattr(own, "assign"))
            namespace.assign.get(assign=job.key)

    def _tracked(self, paths: Iterable[str]) -> list[str]:
        return list(paths if self._trusts_times else map(self.session.without_time, paths))

    def _output_of(self, job: Job) -> str:
        return str(self._layout.out / self.plan.output(job).relative_to(self.plan.layout.out))

    @cached_property
    def _results_folders(self) -> set[Path]:
        return {self._layout.results(name).absolute() for name in self.experiment_names}

    @staticmethod
    def _as_rules_name_it(path: Path) -> Path:
        return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _stop(error: Exception) -> NoReturn:
    # Snakemake would wrap an exception, and SystemExit too, in a traceback through its own code.
    print(f"{ERROR_PREFIX}{error}", file=sys.stderr, flush=True)
    os._exit(1)
