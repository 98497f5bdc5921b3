"""All that reelsift needs from Snakemake beyond its rules. Little of it is public, so each part has a test."""

import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

Shared = TypeVar("Shared")


class SnakemakeSession:
    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow

    @property
    def is_inside_job(self) -> bool:
        """Snakemake reads the Snakefile again in every cluster job."""
        return not self._workflow.is_main_process

    @property
    def module_name(self) -> str:
        return self._workflow.modifier.namespace or ""

    @property
    def config_files(self) -> list[Path]:
        return list(map(Path, self._workflow.configfiles))

    @property
    def executes_jobs(self) -> bool:
        """False for a dry run, `--dag`, `--report` and the like. Like `on_cluster`, it is known once the DAG is due."""
        return self._workflow.executor_plugin is not None and not self._workflow.dryrun

    @property
    def on_cluster(self) -> bool:
        if self._workflow.executor_plugin is not None and self._workflow.dryrun:
            # A dry run hides the chosen executor. This setting is the trace that a remote one leaves.
            return self._workflow.execution_settings.use_threads
        return not self._workflow.local_exec

    @property
    def cores(self) -> int:
        return self._workflow._cores or 1

    def once(self, name: str, make: Callable[[], Shared]) -> Shared:
        """Snakemake reads a module's Snakefile anew for each `use rule`, and all of them have to share one run."""
        shared = vars(self._workflow).setdefault("_reelsift", {})
        if name not in shared:
            shared[name] = make()
        return shared[name]

    def before_dag(self, prepare: Callable[[], None]) -> None:
        """`onstart` comes too late: the DAG is built by then."""
        build_dag = self._workflow._build_dag

        def prepare_and_build() -> None:
            prepare()
            build_dag()

        self._workflow._build_dag = prepare_and_build

    def force(self, outputs: Iterable[str]) -> None:
        """As `--forcerun FILE` does, so a dry run shows these jobs too."""
        self._workflow.dag.forcefiles.update(outputs)

    def extend_until(self, next_rules: Mapping[str, str]) -> None:
        """`--until` finds no job of a rule behind the checkpoint, and would do nothing. It runs one rule further."""
        dag = self._workflow.dag
        for rule in list(dag.untilrules):
            # In a module, the rules' names have a prefix.
            if hidden := max((name for name in next_rules if rule.endswith(name)), key=len, default=None):
                dag.untilrules.remove(rule)
                dag.untilrules.add(rule.removesuffix(hidden) + next_rules[hidden])

    def keep_wanting(self, outputs: list[str]) -> None:
        """With `--until` or `--omit-from`, Snakemake forgets after a checkpoint that these outputs are wanted."""
        dag = self._workflow.dag
        narrow_targets = dag.set_until_jobs

        def narrow_and_remember() -> None:
            narrow_targets()
            dag.targetfiles.update(outputs)

        dag.set_until_jobs = narrow_and_remember

    def tell_of_hidden_jobs(self, message: str) -> None:
        """Prints it once the DAG is built, if a checkpoint is still to run."""
        dag = self._workflow.dag
        update = dag.update_checkpoint_dependencies

        async def update_and_tell() -> None:
            dag.update_checkpoint_dependencies = update
            await update()
            if dag.checkpoint_jobs:
                print(message, file=sys.stderr, flush=True)

        dag.update_checkpoint_dependencies = update_and_tell

    def keep_when_job_fails(self, is_ours: Callable[[Path], bool]) -> None:
        """For outputs marked `update` that are replaced atomically.

        Snakemake would copy them aside and back. On a cluster both the job and the driver do so, and the file is lost.
        """
        persistence = self._workflow.persistence
        back_up, restore = persistence.backup_output, persistence.restore_output
        persistence.backup_output = lambda path: None if is_ours(path) else back_up(path)
        persistence.restore_output = lambda path: is_ours(path) or restore(path)

    def ignore_times_of_scripts(self, folder: Path) -> None:
        """Or a reinstall would redo every job. Each stage has a version for that."""
        from snakemake import jobs

        time_of = jobs.get_script_mtime
        jobs.get_script_mtime = lambda path: 0 if Path(path).resolve().parent == folder else time_of(path)

    def profile_default(self, resource: str, wildcards: Any, **job: Any) -> int | str | None:
        """Its value in the profile's `default-resources`, which a rule hides even by setting the resource to None."""
        defaults = self._workflow.resource_settings._parsed_default_resources
        return defaults[resource].evaluate(wildcards, **job).value if resource in defaults else None

    def limit_resource(self, name: str, amount: int) -> None:
        self._workflow.register_resource(name, amount)

    def prefix_slurm_job_names(self, prefix: str) -> bool:
        """Returns whether the jobs go to Slurm."""
        if goes_to_slurm := hasattr(self._workflow.executor_settings, "jobname_prefix"):
            self._workflow.executor_settings.jobname_prefix = prefix
        return goes_to_slurm

    def has_running_job_without(self, resource: str) -> bool:
        """Jobs in a cluster's queue count as running."""
        running = list(self._workflow.scheduler.running) if self._workflow.scheduler else []
        return any(not job.resources.get(resource) for job in running)

    @staticmethod
    def without_time(path: str) -> str:
        from snakemake.io import ancient

        return ancient(path)
