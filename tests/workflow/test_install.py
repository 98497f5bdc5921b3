import os
import subprocess
import sys

import pytest
import yaml

from tests.support.runs import REPOSITORY, call, config_file, summary

pytestmark = pytest.mark.slow

PIP = [sys.executable, "-m", "pip", "--quiet"]
BARE = ["--no-deps", "--no-build-isolation"]


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_run_and_init_work_outside_the_checkout(tmp_path, origin):
    package = f"git+file://{REPOSITORY}"
    if origin == "wheel":
        subprocess.run([*PIP, "wheel", *BARE, "--wheel-dir", tmp_path, REPOSITORY], check=True)
        (package,) = tmp_path.glob("*.whl")
    subprocess.run([*PIP, "install", *BARE, "--target", tmp_path / "site", package], check=True)
    installed = {"env": {**os.environ, "PYTHONPATH": str(tmp_path / "site")}}

    call("reelsift", "init", "project", cwd=tmp_path, **installed)
    project = tmp_path / "project"
    assert yaml.safe_load((project / "config/config.yaml").read_text())["review"]["backend"] == "ollama"
    config_file(project / "config/config.yaml", ["demo:"], "results")
    assert "rule split" in call("snakemake", "--profile", "slurm", "--dry-run", cwd=project, **installed)
    call("reelsift", "run", cwd=project, **installed)
    assert str(tmp_path / "site") in next(project.glob("results/logs/run-*.log")).read_text()
    assert summary(project / "results")["counts"]["selected"] == 5
    assert "exists already" in call("reelsift", "init", "project", cwd=tmp_path, succeeds=False, **installed)
