"""All that the Snakefile needs, so that its rules hold no logic."""

import atexit
import os
import shlex
import sys
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NoReturn

from reelsift.cli.bundled import SCRIPTS, add_own_programs_to_path
from reelsift.cli.heartbeat import start_heartbeat
from reelsift.cli.leftovers import job_name_prefix, wait_for_leftovers
from reelsift.config.files import read_yaml
from reelsift.config.load import MAIN, validate, variants, with_absolute_paths
from reelsift.errors import ERROR_PREFIX, ReelsiftError
from reelsift.jobs.weights import fetch_job
from reelsift.planning.plan import EXPORT_STAGES, LATE_STAGES, MODEL_STAGES, Plan
from reelsift.results.funnel import closing_lines
from reelsift.running.batch import run_batch
from reelsift.running.prepare import make_plan
from reelsift.running.resources import Request, downloads, local_threads, request
from reelsift.running.start import start_run
from reelsift.storage.layout import COMPARISON, PAGES, RESOLVED_CONFIG, TABLES, Job, Layout
from reelsift.storage.lock import lock_results

Wildcards = Any


class Driver:
    def __init__(self, workflow: Any, config: Mapping[str, Any]) -> None:
        self._workflow = workflow
        self._requests: dict[tuple[Job, int, bool], Request] = {}
        # Snakemake reads the Snakefile again in every cluster job. There, the frozen plan stands in for `config`.
        self._variable = f"REELSIFT_PLAN_{workflow.modifier.namespace or ''}".rstrip("_")
        self._frozen = None if workflow.is_main_process else Path(os.environ[self._variable])
        try:
            for path in () if self._frozen else workflow.configfiles:
                read_yaml(Path(path))  # For the mistakes that Snakemake's own reader lets pass.
            self.settings = self.plan.settings if self._frozen else with_absolute_paths(validate(config))
            self.experiments = list(variants(self.settings))
            out = Path(self.settings.out)
            self._layout = Layout(out.relative_to(Path.cwd()) if out.is_relative_to(Path.cwd()) else out)
            if set(str(self._layout.out)) & set("{}"):
                raise ReelsiftError(
                    f"Snakemake cannot write to a path with braces, such as {out}; choose another `out`"
                )
        except ReelsiftError as error:
            _stop(error)
        add_own_programs_to_path()
        # One job downloads at a time, with many connections: so the limits and the budget hold across the run.
        workflow.register_resource("downloaders", 1)

    @cached_property
    def plan(self) -> Plan:
        """Made on first use, when Snakemake knows its executor. Only a real run locks and writes."""
        if self._frozen:
            return Plan.load(self._frozen)
        workflow, layout = self._workflow, Layout(Path(self.settings.out))
        on_cluster = not workflow.local_exec
        try:
            if workflow.executor_plugin is None or workflow.dryrun:
                return make_plan(self.settings, on_cluster)[0]
            atexit.register(lock_results(layout).release)
            wait_for_leftovers(layout)
            plan, unwritten = make_plan(self.settings, on_cluster)
            self._frozen = start_run(plan, unwritten)
            self._forget(run_batch(plan, self._frozen, self._cores))
            if any(pack.is_remote for pack in plan.packs):
                start_heartbeat(workflow, layout)
            if hasattr(workflow.executor_settings, "jobname_prefix"):
                workflow.executor_settings.jobname_prefix = job_name_prefix(layout)
                (layout.work / "used-slurm").touch()
        except (ReelsiftError, OSError) as error:
            _stop(error)
        os.environ[self._variable] = str(self._frozen)
        return plan

    def targets(self, _: Wildcards) -> list[str]:
        # Model jobs are named outright, or one that was reopened would not be missed.
        stages = (*MODEL_STAGES, *LATE_STAGES, *EXPORT_STAGES)
        reopened = [self._path(job) for stage in stages for job in self.plan.jobs(stage)]
        pages = [path for path, *_ in self.pages]
        return [*self.resolved_configs, *self.comparison, *pages, *self.all_tables, *reopened]

    def output(self, stage: str, ending: str | None = None) -> str:
        return str(self._layout.output(Job(stage, "{settings}", "{video}"), ending))

    def log(self, stage: str, name: str = "{settings}/{video}") -> str:
        return str(self._layout.logs / stage / f"{name}.log")

    def benchmark(self, stage: str, name: str = "{settings}/{video}") -> str:
        return str(self._layout.logs / stage / f"{name}.tsv")

    def tables(self, prefix: str = "{experiment}") -> list[str]:
        """The wildcard is `experiments/NAME/`, or empty for the configuration itself."""
        stamp = self._layout.stamp(MAIN)
        return [str(path.parent / f"{prefix}{path.name}") for path in (*(self._layout.out / t for t in TABLES), stamp)]

    @property
    def pages(self) -> list[tuple[str, str, str]]:
        """Each with its category and its name in Snakemake's own report."""
        folders = {name or "Results": self._layout.results(name) for name in self.experiments}
        return [(str(folder / path), name, page) for name, folder in folders.items() for page, path in PAGES.items()]

    @property
    def resolved_configs(self) -> list[str]:
        return [str(self._layout.results(name) / RESOLVED_CONFIG) for name in self.experiments]

    @property
    def comparison(self) -> list[str]:
        return [str(self._layout.out / path) for path in COMPARISON]

    def evaluations(self, _: Wildcards) -> list[str]:
        return [self._path(job) for job in self.plan.jobs("evaluate")]

    def evaluation_settings(self, _: Wildcards) -> str:
        return str([settings.evaluation for settings in self.plan.variants.values()])

    @property
    def all_tables(self) -> list[str]:
        return [path for name in self.experiments for path in self.tables(f"experiments/{name}/" if name else "")]

    def inputs(self, stage: str) -> Callable[[Wildcards], list[str]]:
        def paths(wildcards: Wildcards) -> list[str]:
            needs = self.plan.needs(self._job(stage, wildcards))
            side_files = {"split": "frames", "score": "traces"}
            return [self._path(job, end) for job in needs for end in dict.fromkeys([None, side_files.get(job.stage)])]

        return paths

    def model(self, stage: str) -> Callable[[Wildcards], list[str]]:
        return lambda wildcards: [self._path(job) for job in [fetch_job(self.plan, self._job(stage, wildcards))] if job]

    def command(self, stage: str) -> Callable[[Wildcards, int], str]:
        """Snakemake does not track a parameter that depends on `threads`, so a new plan or install reruns nothing."""

        def words(wildcards: Wildcards, threads: int) -> str:
            job = self._job(stage, wildcards)
            script, plan = SCRIPTS / f"{stage}.py", self._frozen or "PLAN"
            # -P keeps the scripts' folder off the import path, where select.py would hide the standard module.
            return shlex.join(map(str, (sys.executable, "-P", script, plan, job.settings, job.video, threads)))

        return words

    def select_settings(self, wildcards: Wildcards) -> str:
        return self._job("select", wildcards).settings

    def threads(self, stage: str) -> Callable[[Wildcards, int], int]:
        def count(wildcards: Wildcards, attempt: int) -> int:
            job = self._job(stage, wildcards)
            if downloads(self.plan, job) and (self.downloads_on_submit_host or not self.plan.on_cluster):
                return 0  # It may be waiting for a split, which must not wait for its core.
            if self.plan.on_cluster:
                return self._request(job, attempt).threads
            return local_threads(self.plan, job, self._cores)

        return count

    def resources(self, stage: str) -> dict[str, Callable[[Wildcards, int], int | str | None]]:
        cluster = self.settings.cluster
        is_transfer = stage in ("download", "refetch", "fetch")
        cpu_partition = (is_transfer and cluster.transfer_partition) or cluster.cpu_partition
        fields: dict[str, Callable[[Request], int | str | None]] = {
            "mem_mb": lambda asked: asked.mem_mb,
            "runtime": lambda asked: int(asked.minutes),
            "gpu": lambda asked: 1 if asked.gpu else None,
            "gpu_model": lambda asked: cluster.gpu_type if asked.gpu else None,
            "slurm_partition": lambda asked: cluster.gpu_partition if asked.gpu else cpu_partition,
            "slurm_account": lambda asked: cluster.account,
            "downloaders": lambda asked: 1 if asked.downloads else None,
        }

        def resource(field: Callable[[Request], int | str | None]) -> Callable[[Wildcards, int], int | str | None]:
            return lambda wildcards, attempt: field(self._request(self._job(stage, wildcards), attempt))

        return {name: resource(field) for name, field in fields.items()}

    @property
    def downloads_on_submit_host(self) -> bool:
        return self.settings.cluster.transfer_partition is None

    def print_funnel(self) -> None:
        print(closing_lines(self.plan), file=sys.stderr)

    @property
    def _cores(self) -> int:
        return self._workflow.cores if self._workflow._cores else 1

    def _forget(self, outputs: list[Path]) -> None:
        """Snakemake's record of how it once made these would have it make them again."""
        from snakemake.io import IOFile

        for path in outputs:
            self._workflow.persistence.cleanup_metadata(IOFile(self._layout.out / path.relative_to(self.settings.out)))

    def _request(self, job: Job, attempt: int) -> Request:
        output = self.plan.layout.output
        is_ready = job.stage == "fetch" or all(self.plan.mark_of(need).exists() for need in self.plan.needs(job))
        # Snakemake asks about finished jobs too, and looking into their inputs would make planning slow.
        is_ready = is_ready and not output(job).exists() and not self._workflow.dryrun
        if (job, attempt, is_ready) not in self._requests:
            self._requests[job, attempt, is_ready] = request(self.plan, job, attempt, is_ready)
        return self._requests[job, attempt, is_ready]

    def _job(self, stage: str, wildcards: Wildcards) -> Job:
        if stage == "select":
            return self.plan.job(stage, Path(wildcards.experiment).name)
        if stage in ("report", "compare"):
            return self.plan.job(stage, MAIN)
        return Job(stage, wildcards.settings, wildcards.video)

    def _path(self, job: Job, ending: str | None = None) -> str:
        if job.stage == "select":
            return str(self._layout.stamp(self.plan.experiments_of(job)[0]))
        return str(self._layout.output(job, ending))


def _stop(error: Exception) -> NoReturn:
    # Snakemake would wrap an exception, and SystemExit too, in a traceback through its own code.
    print(f"{ERROR_PREFIX}{error}", file=sys.stderr, flush=True)
    os._exit(1)
