"""Names for results. Each covers exactly what the result depends on, so that a result under that name is current."""

from collections import defaultdict

from reelsift.config.settings import Settings
from reelsift.stages.stage import Experiment, Scope, Stage
from reelsift.storage.files import fingerprint
from reelsift.workflow.stages import PLANNED

# These change how and where a run is done, but none of its results. Where they choose another model, its
# journals have other names: see model_names.py.
OPERATIONAL = {
    "cluster": True,
    "packs": True,
    "download": True,
    "split": {"stall_seconds"},
    "review": {
        "url", "server_command", "models_dir", "api_key_env", "context_tokens", "concurrency", "timeout_seconds",
        "startup_seconds", "attempts",
    },
}  # fmt: skip


def fingerprints_of(settings: Settings) -> dict[str, str]:
    """For each stage that is on: its version, columns and settings, and those of the stages that it follows."""
    found: dict[str, str] = {}
    for stage in PLANNED:
        if stage.is_on(settings):
            earlier = [found.get(other.name) for other in stage.follows]
            found[stage.name] = fingerprint(
                stage.name, stage.version, stage.columns, stage.depends_on(settings), earlier
            )
    return found


def job_keys(experiments: list[Experiment], roles: str, size_bytes: int) -> dict[str, dict[str, str]]:
    """Stage → experiment → key. Experiments with the same key share their jobs.

    `roles` is the fingerprint of the run's videos, with what the sources and people say about them.
    """
    keys: dict[str, dict[str, str]] = {}
    for stage in PLANNED:
        groups = defaultdict(list)
        for experiment in (e for e in experiments if stage.name in e.fingerprints):
            groups[fingerprint(_group_of(stage, experiment, size_bytes))].append(experiment)
        keys[stage.name] = {}
        for members in groups.values():
            own = sorted({experiment.fingerprints[stage.name] for experiment in members})
            is_per_pack = stage.scope in (Scope.CPU_PACK, Scope.GPU_PACK)
            reads_tables = any(earlier.scope is Scope.EXPERIMENT for earlier in stage.lineage)
            names = [experiment.name for experiment in members] if reads_tables else None
            key = fingerprint(own, None if is_per_pack else roles, names)
            keys[stage.name] |= dict.fromkeys((experiment.name for experiment in members), key)
    return keys


def settings_record(settings: Settings) -> str:
    """The fingerprint of all the settings that the tables, summary and pages can show an effect of."""
    return fingerprint(settings.model_dump(exclude=OPERATIONAL))  # type: ignore[arg-type]


def _group_of(stage: Stage, experiment: Experiment, size_bytes: int) -> object:
    if stage.scope is Scope.EXPERIMENT:
        return experiment.name
    if stage.shared_by and size_bytes <= stage.most_shared_bytes:
        return stage.shared_by(experiment)
    return experiment.fingerprints[stage.name]
