"""compare: the page and the table that set the experiments side by side."""

from pathlib import Path

from reelsift.reports.ablations.comparison import write_comparison
from reelsift.reports.results import Results
from reelsift.stages import evaluate, report, select
from reelsift.stages.stage import Scope, Stage
from reelsift.storage.files import read_json

STAGE = Stage(
    name="compare",
    scope=Scope.RUN,
    follows=(select.STAGE, evaluate.STAGE),
    shared_by=report.STAGE.shared_by,
    has_output=False,
    resources=report.resources,
)


def run(all_results: list[Results], metrics_files: list[Path], *, page: Path, csv: Path, latex: Path) -> None:
    """`metrics_files` has one for each experiment that is evaluated, in order."""
    evaluated = [results.experiment for results in all_results if results.settings.evaluation.command]
    metrics = {name: read_json(path)["metrics"] for name, path in zip(evaluated, metrics_files, strict=True)}
    write_comparison(all_results, metrics, page, csv, latex)
