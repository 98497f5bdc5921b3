"""Running reelsift as users do, or its stages in this process where Snakemake is not what is tested."""

import importlib
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest
import yaml

from reelsift.config.experiments import merged
from reelsift.config.load import validate, with_absolute_paths
from reelsift.jobs.weights import fetch_job
from reelsift.planning.plan import MODEL_STAGES, STAGES
from reelsift.results.catalog import write_catalog
from reelsift.running.prepare import make_plan
from reelsift.running.start import start_run

REPOSITORY = Path(__file__).parents[2]
PROGRAMS = Path(sys.executable).parent
NO_MODELS = {"review": {"backend": "none"}, "embed": {"enabled": False}}


def unavailable(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def configuration(sources, out, **config):
    return merged(NO_MODELS, {"sources": [str(source) for source in sources], "out": str(out), **config})


def config_file(path, sources, out, **config):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(yaml.safe_dump(configuration(sources, out, **config)))
    return path


def start(program, *words, cwd, **options):
    command = [PROGRAMS / program, *map(str, words)]
    return subprocess.Popen(command, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options)


def finish(process, succeeds=True):
    said = process.communicate(timeout=900)[0]
    assert (process.returncode == 0) == succeeds, said
    return said


def call(program, *words, cwd, succeeds=True, **options):
    return finish(start(program, *words, cwd=cwd, **options), succeeds)


def run_stages(sources, out, stages=STAGES, **config):
    """Returns the jobs that had to run."""
    plan, unwritten = make_plan(with_absolute_paths(validate(configuration(sources, out, **config))), on_cluster=False)
    start_run(plan, unwritten)
    ran = []
    for stage in stages:
        for job in plan.jobs(stage):
            if plan.mark_of(job).exists() and not set(plan.needs(job)) & set(ran):
                continue
            if stage in MODEL_STAGES and (fetch := fetch_job(plan, job)):
                _stage("fetch")(plan, fetch, 1)
            if refetch := plan.refetch_for(job):
                _stage("refetch")(plan, refetch, 1)
            _stage(stage)(plan, job, 1)
            ran.append(job)
    return ran


def _stage(name):
    return getattr(importlib.import_module(f"reelsift.stages.{name}"), name)


def read(out, name="clips"):
    return pd.read_parquet(Path(out) / f"{name}.parquet")


def summary(out):
    return json.loads((Path(out) / "summary.json").read_text())


def assert_same_results(out, other):
    for name in ("videos", "shots", "clips"):
        pd.testing.assert_frame_equal(read(out, name), read(other, name))


def written(out, *stages):
    """When each of these stages' files was written."""
    return {path: path.stat().st_mtime_ns for stage in stages for path in (out / "work" / stage).glob("*/*.*")}


def wait_until(condition, run, seconds=400):
    deadline = time.monotonic() + seconds
    while not condition():
        assert run.poll() is None or condition(), run.stdout.read()
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)


def listed(sources, out, refresh=False, **config):
    """The catalog as `reelsift catalog` writes it."""
    write_catalog(with_absolute_paths(validate(configuration(sources, out, **config))), refresh)
    return pd.DataFrame(json.loads((Path(out) / "catalog.json").read_text())["videos"])
