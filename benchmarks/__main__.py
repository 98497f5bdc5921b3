"""Runs the benchmarks and writes their tables into docs/performance.md: python -m benchmarks FOOTAGE [NAME]..."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

from benchmarks import (
    catalog,
    content,
    dedup_scale,
    duplicates,
    embedding,
    export,
    orchestration,
    reports,
    shots,
    speed,
)
from reelsift.cli.bundled import add_own_programs_to_path

PAGE = Path(__file__).parents[1] / "docs" / "performance.md"
BENCHMARKS = {
    "shots": shots.run,
    "speed": speed.run,
    "cores": speed.two_cores,
    "memory": speed.memory,
    "embedding": embedding.run,
    "content-speed": content.speed,
    "content-accuracy": content.accuracy,
    "duplicates": duplicates.run,
    "dedup-scale": dedup_scale.run,
    "catalog": catalog.run,
    "downloads": catalog.downloads,
    "export": export.run,
    "commands": orchestration.commands,
    "planning": orchestration.planning,
    "runs": orchestration.real_runs,
    "reports": reports.million_clips,
    "sweep": reports.sweep,
    "intervals": reports.intervals,
}


def main(footage: Path, names: Annotated[list[str] | None, typer.Argument(help=", ".join(BENCHMARKS))] = None) -> None:
    add_own_programs_to_path()
    for name, benchmark in [(name, BENCHMARKS[name]) for name in names or BENCHMARKS]:
        with tempfile.TemporaryDirectory() as work:
            figures = benchmark(footage.resolve(), Path(work))
        print(f"{name}\n{figures}", flush=True)
        before, start, rest = PAGE.read_text().partition(f"<!-- {name} -->\n")
        PAGE.write_text(f"{before}{start}\n{figures}\n{rest[rest.index('<!-- end -->') :]}")


if __name__ == "__main__":
    typer.run(main)
