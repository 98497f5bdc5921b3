"""Runs the benchmarks and writes their tables into docs/performance.md.

python -m benchmarks FOOTAGE [NAME]...
python -m benchmarks gpu [PATH]...
"""

import tempfile
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated

import typer

from benchmarks.gpu import report
from benchmarks.gpu.trial import card_name
from reelsift.cli.bundled import add_own_programs_to_path

PAGE = Path(__file__).parents[1] / "docs" / "performance.md"
# Each is imported only when it runs, so that none needs another's libraries.
BENCHMARKS = {
    "shots": "shots:run",
    "speed": "speed:run",
    "cores": "speed:two_cores",
    "memory": "speed:memory",
    "embedding": "embedding:run",
    "content-speed": "content:speed",
    "content-accuracy": "content:accuracy",
    "duplicates": "duplicates:run",
    "dedup-scale": "dedup_scale:run",
    "catalog": "catalog:run",
    "downloads": "catalog:downloads",
    "export": "export:run",
    "commands": "orchestration:commands",
    "planning": "orchestration:planning",
    "driver": "driver:run",
    "runs": "orchestration:real_runs",
    "reports": "reports:million_clips",
    "sweep": "reports:sweep",
    "intervals": "reports:intervals",
}
NAMES_HELP = f"{', '.join(BENCHMARKS)}. After gpu: {', '.join(report.TRIALS)}."


def main(
    footage: Annotated[str, typer.Argument(help="A folder of videos, or gpu for the CUDA paths, which need none.")],
    names: Annotated[list[str] | None, typer.Argument(help=NAMES_HELP)] = None,
) -> None:
    add_own_programs_to_path()
    known = report.TRIALS if footage == "gpu" else BENCHMARKS
    if unknown := [name for name in names or [] if name not in known]:
        raise typer.BadParameter(f"there is no '{unknown[0]}'; choose from {', '.join(known)}")
    if footage == "gpu":
        run_on_gpu(names)
        return
    for name in names or BENCHMARKS:
        benchmark = resolve_name(f"benchmarks.{BENCHMARKS[name]}")
        with tempfile.TemporaryDirectory() as work:
            figures = benchmark(Path(footage).resolve(), Path(work))
        print(f"{name}\n{figures}", flush=True)
        record(name, figures)


def run_on_gpu(names: list[str] | None) -> None:
    with tempfile.TemporaryDirectory() as work:
        figures, is_sound = report.run(Path(work), names or list(report.TRIALS))
    print(f"\n{figures}", flush=True)
    if not is_sound:
        raise typer.Exit(1)
    if card_name() and not names:
        record("gpu", figures)


def record(name: str, figures: str) -> None:
    before, start, rest = PAGE.read_text().partition(f"<!-- {name} -->\n")
    PAGE.write_text(f"{before}{start}\n{figures}\n{rest[rest.index('<!-- end -->') :]}")


if __name__ == "__main__":
    typer.run(main)
