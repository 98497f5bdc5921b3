"""evaluate: runs the user's own command on an experiment's results, and takes the numbers that it writes."""

import json
import math
import re
import shlex
import subprocess
from pathlib import Path

from reelsift.config.experiments import flattened
from reelsift.errors import ReelsiftError
from reelsift.stages import export, select
from reelsift.stages.stage import Experiment, Resources, Scope, Stage, Workload
from reelsift.storage.files import read_cached_json, write_json

MOST_METRICS = 200
MOST_BYTES = 100_000_000


def _resources(workload: Workload) -> Resources:
    own = workload.settings.evaluation
    return Resources(threads=own.threads, mem_mb=own.mem_mb, minutes=own.minutes, gpu=own.gpu, local_cores="all")


STAGE = Stage(
    name="evaluate",
    scope=Scope.EXPERIMENT,
    follows=(select.STAGE, export.STAGE),
    is_on=lambda settings: settings.evaluation.command,
    depends_on=lambda settings: settings.evaluation.model_dump(include={"command", "folder", "version"}),
    resources=_resources,
)


def run(results: Path, export_folder: Path, experiment: Experiment, log: Path, *, metrics_file: Path) -> None:
    # Snakemake reruns this job whenever the tables are written again, even unchanged, and the command may take hours.
    kept = metrics_file.with_suffix(".metrics")
    content = read_cached_json(kept) or {"metrics": _run_command(results, export_folder, experiment, log)}
    write_json(kept, content)
    write_json(metrics_file, content)


def _run_command(results: Path, export_folder: Path, experiment: Experiment, log: Path) -> dict[str, float]:
    settings, metrics = experiment.settings.evaluation, results.absolute() / "metrics.json"
    metrics.unlink(missing_ok=True)
    places = {
        "{export}": export_folder.absolute(),
        "{results}": results.absolute(),
        "{metrics}": metrics,
        "{name}": experiment.name or "main",
    }
    pattern = "|".join(map(re.escape, places))
    command = [re.sub(pattern, lambda found: str(places[found[0]]), word) for word in settings.command]
    if status := subprocess.run(command, cwd=settings.folder, stdin=subprocess.DEVNULL).returncode:
        raise ReelsiftError(f"{shlex.join(command)} ended with status {status}; what it printed is in {log.absolute()}")
    return read_metrics(metrics)


def read_metrics(path: Path) -> dict[str, float]:
    """The finite numbers of a JSON object, under dotted names."""
    if not path.exists():
        raise ReelsiftError(f"evaluation.command wrote no {path}; hand it that path as {{metrics}}")
    if path.stat().st_size > MOST_BYTES:
        raise ReelsiftError(f"{path} is above the limit of {MOST_BYTES // 10**6} MB")
    try:
        content = json.loads(path.read_bytes(), parse_int=float)
    except ValueError as error:
        raise ReelsiftError(f"{path} is not JSON: {error}") from None
    values = flattened(content) if isinstance(content, dict) else {}
    numbers = {name: value for name, value in values.items() if isinstance(value, float) and math.isfinite(value)}
    if not 0 < len(numbers) <= MOST_METRICS:
        raise ReelsiftError(f'{path} must hold 1 to {MOST_METRICS} numbers, as in {{"loss": 0.1}}, not {len(numbers)}')
    return numbers
