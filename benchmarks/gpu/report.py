"""Runs the trials, and makes a table of what they found."""

import os
import traceback
from collections.abc import Iterator
from pathlib import Path
from pkgutil import resolve_name

from benchmarks.common import table
from benchmarks.gpu.trial import CannotRun, Setup, TrialResult, card_name, process_without_gpu
from reelsift.config.settings import Cluster

# NVDEC comes first: its workers are forked, which CUDA does not survive once this process has used it.
TRIALS = {
    "nvdec": "decoding:nvdec",
    "embedder": "models:embedder",
    "captioner": "models:builtin_captioner",
    "transformers": "models:transformers_backend",
    "speech": "models:speech",
    "image-classifier": "models:image_classifier",
    "audio-classifier": "models:audio_classifier",
    "faiss": "search:faiss_search",
    "nvenc": "encoding:nvenc",
}
HEADER = ["path", "a second", "the GPU's load", "against the CPU"]


def run(work: Path, names: list[str], small: bool = False) -> tuple[str, bool]:
    """The figures, and whether every path that could run agreed with the CPU."""
    threads = 1 if small else min(Cluster().gpu_threads, len(os.sched_getaffinity(0)))
    rows, is_sound = [], True
    with process_without_gpu() as cpu_process:
        setup = Setup(work, threads, small, cpu_process)
        for name in [name for name in TRIALS if name in names]:
            for row, passed in _rows(name, setup):
                print(" | ".join(row), flush=True)
                rows.append(row)
                is_sound &= passed
    return f"{card_name() or 'No GPU'}, with {threads} cores.\n\n{table(HEADER, rows)}", is_sound


def _rows(name: str, setup: Setup) -> Iterator[tuple[list[str], bool]]:
    try:
        if not (setup.small or card_name()):
            raise CannotRun("nvidia-smi finds no GPU")
        for result in resolve_name(f"benchmarks.gpu.{TRIALS[name]}")(setup):
            yield _row(result), result.agrees
    except CannotRun as reason:
        yield [name, "", "", f"not run: {reason}"], True
    except Exception as error:  # One broken path must not hide the others.
        traceback.print_exc()
        yield [name, "", "", f"FAILED: {type(error).__name__}"], False


def _row(result: TrialResult) -> list[str]:
    speed = f"{result.timing.per_second:,.0f} {result.unit}"
    comparison = result.comparison if result.agrees else f"DISAGREES: {result.comparison}"
    return [result.path, speed, result.timing.load, comparison]
