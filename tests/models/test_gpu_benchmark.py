"""`python -m benchmarks gpu`, kept in working order on machines without a GPU."""

import os
import subprocess
import sys

import numpy as np
import pytest

from benchmarks.gpu import report
from benchmarks.gpu.trial import compared
from tests.support.runs import REPOSITORY


def python(*arguments):
    without_gpu = {**os.environ, "CUDA_VISIBLE_DEVICES": "-1", "OMP_NUM_THREADS": "1"}
    without_gpu.pop("SLURM_JOB_ID", None)
    return subprocess.run([sys.executable, *arguments], cwd=REPOSITORY, env=without_gpu, capture_output=True, text=True)


def test_without_a_gpu_each_path_says_so_and_the_recorded_figures_stay():
    page = REPOSITORY / "docs/performance.md"
    before, done = page.read_text(), python("-m", "benchmarks", "gpu")
    assert done.returncode == 0 and page.read_text() == before
    assert all(f"| {name} |  |  | not run: nvidia-smi finds no GPU |" in done.stdout for name in report.TRIALS)


@pytest.mark.slow
def test_every_trial_runs_with_small_models(tmp_path):
    script = (
        "import pathlib, sys; from benchmarks.gpu import report;"
        "figures, is_sound = report.run(pathlib.Path(sys.argv[1]), list(report.TRIALS), small=True);"
        "sys.exit(not is_sound or 'not run' in figures)"
    )
    done = python("-c", script, tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr


def test_outputs_that_ignore_or_mix_up_their_inputs_disagree():
    expected = 100 + np.random.default_rng(0).standard_normal((3, 50))
    assert compared("logits", expected + 0.01, expected, 0.25)[1]
    for wrong in expected[::-1], expected[[0, 0, 0]], expected * np.nan:
        assert not compared("logits", wrong, expected, 0.25)[1]
