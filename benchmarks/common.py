"""What the benchmarks share."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from training.footage import CACHE

NO_MODELS = ["review.backend=none", "embed.enabled=false"]


@dataclass(frozen=True)
class Usage:
    wall_s: float
    cpu_s: float
    peak_mb: float  # Of the largest single process.
    output: str


def measure(command: list, **options) -> Usage:
    started = time.perf_counter()
    with subprocess.Popen([str(word) for word in command], stdout=subprocess.PIPE, text=True, **options) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise RuntimeError(f"{command} ended with status {process.returncode}")
    return Usage(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output)


def reelsift_run(sources: list, out: Path, settings: list[str], *options: str) -> Usage:
    assignments = [word for setting in settings for word in ("--set", setting)]
    command = [Path(sys.executable).with_name("reelsift"), "run", *sources, "--out", out, *assignments, *options]
    return measure(command, cwd=out.parent, stderr=subprocess.DEVNULL)


def encoded(name: str, *arguments) -> Path:
    """FFmpeg's output for these arguments, made once and kept."""
    path = CACHE / name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{path.name}")
        subprocess.run(["ffmpeg", "-v", "error", "-nostdin", "-y", *map(str, arguments), draft], check=True)
        draft.rename(path)
    return path


def table(header: list[str], rows: list[list]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)
