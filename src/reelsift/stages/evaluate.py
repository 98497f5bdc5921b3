"""evaluate: runs the user's own command on an experiment's results, and takes the numbers that it writes."""

import json
import math
import re
import shlex
import shutil
import subprocess
from pathlib import Path

from reelsift.config.experiments import flattened
from reelsift.errors import ReelsiftError
from reelsift.planning.plan import Plan
from reelsift.storage.files import atomic, write_json
from reelsift.storage.layout import Job

MOST_METRICS = 200
MOST_BYTES = 100_000_000


def evaluate(plan: Plan, job: Job, threads: int) -> None:
    # Snakemake reruns this job whenever the tables are written again, even unchanged, and the command may take hours.
    kept = plan.layout.output(job, "metrics")
    if not kept.exists():
        write_json(kept, {"metrics": _run(plan, job)})
    with atomic(plan.layout.output(job)) as draft:
        shutil.copyfile(kept, draft)


def _run(plan: Plan, job: Job) -> dict[str, float]:
    name, settings = plan.experiments_of(job)[0], plan.settings_of(job).evaluation
    results = plan.layout.results(name)
    metrics = results / "metrics.json"
    metrics.unlink(missing_ok=True)
    places = {
        "{export}": plan.layout.export(name),
        "{results}": results,
        "{metrics}": metrics,
        "{name}": name or "main",
    }
    pattern = "|".join(map(re.escape, places))
    command = [re.sub(pattern, lambda found: str(places[found[0]]), word) for word in settings.command]
    if status := subprocess.run(command, cwd=settings.folder, stdin=subprocess.DEVNULL).returncode:
        raise ReelsiftError(
            f"{shlex.join(command)} ended with status {status}; what it printed is under {plan.layout.logs / job.stage}"
        )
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
