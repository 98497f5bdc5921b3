"""What the trials of the CUDA paths share: their surroundings, the timer and the row that each reports."""

import multiprocessing
import os
import shutil
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

import numpy as np

LOAD_QUERY = ["--query-gpu=utilization.gpu,utilization.decoder,utilization.encoder", "--format=csv,noheader,nounits"]
UNITS = ("cores", "decoder", "encoder")


class CannotRun(Exception):
    """This machine lacks something that the path needs."""


@dataclass(frozen=True)
class Timing:
    per_second: float
    load: str  # How busy the GPU was meanwhile.


@dataclass(frozen=True)
class TrialResult:
    path: str
    timing: Timing
    unit: str
    comparison: str  # With the CPU's results.
    agrees: bool


@dataclass(frozen=True)
class Setup:
    work: Path
    threads: int
    small: bool  # Tiny models and few clips, on whatever device there is: it only tries out the benchmark.
    cpu_process: ProcessPoolExecutor

    def on_cpu(self, function: Callable, *arguments):
        """The function's result in a process that sees no GPU."""
        return self.cpu_process.submit(function, *arguments).result()

    def count(self, full: int) -> int:
        return 2 if self.small else full


def process_without_gpu() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _hide_gpu)


def _hide_gpu() -> None:
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    os.environ.pop("SLURM_JOB_ID", None)


def nvidia_smi(*arguments: str) -> list[str]:
    """The command for the card that CUDA would use."""
    first = os.environ.get("CUDA_VISIBLE_DEVICES", "0").split(",")[0]
    return ["nvidia-smi", f"--id={first}", *arguments]


def card_name() -> str | None:
    if not shutil.which("nvidia-smi"):
        return None
    said = subprocess.run(nvidia_smi("--query-gpu=name", "--format=csv,noheader"), capture_output=True, text=True)
    return said.stdout.strip() if said.returncode == 0 else None


def timed(work: Callable[[], int]) -> Timing:
    """`work` returns how many things it did, once their results are back from the GPU."""
    sampler = None
    if card_name():
        sampler = subprocess.Popen(nvidia_smi(*LOAD_QUERY, "--loop-ms=100"), stdout=subprocess.PIPE, text=True)
    try:
        started = time.perf_counter()
        per_second = work() / (time.perf_counter() - started)
    finally:
        if sampler:
            sampler.terminate()
    return Timing(per_second, _mean_load(sampler.communicate()[0]) if sampler else "")


def _mean_load(samples: str) -> str:
    rows = [line.split(", ") for line in samples.splitlines() if line.count(", ") == len(UNITS) - 1]
    by_unit = {unit: [int(row[place]) for row in rows if row[place].isdecimal()] for place, unit in enumerate(UNITS)}
    return ", ".join(f"{unit} {mean(loads):.0f}%" for unit, loads in by_unit.items() if any(loads))


def compared(what: str, found, expected, tolerance: float) -> tuple[str, bool]:
    """The distance between two results, as a share of how much the CPU's differ from one input to the next.

    Random weights give nearly the same output for every input, so a plain cosine would pass a model that sees nothing.
    """
    found, expected = np.asarray(found, np.float64), np.asarray(expected, np.float64)
    error = np.linalg.norm(found - expected) / np.linalg.norm(expected - expected.mean(axis=0))
    return f"{what} differ by {error:.1%} of their spread", bool(error < tolerance)
