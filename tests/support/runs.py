"""Running reelsift as users do: by its command, or by Snakemake."""

import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pytest
import yaml

from reelsift.cli.bundled import SNAKEFILE
from reelsift.config.experiments import merged
from reelsift.config.load import validate, with_absolute_paths
from reelsift.errors import ERROR_PREFIX, ReelsiftError
from reelsift.sources.catalog_files import write_catalog
from reelsift.storage.layout import Layout
from reelsift.workflow.migrations import known_videos

REPOSITORY = Path(__file__).parents[2]
PROGRAMS = Path(sys.executable).parent
NO_MODELS = {"review": {"backend": "none"}, "embed": {"enabled": False}}
WARM = multiprocessing.get_context("forkserver")
WARM.set_forkserver_preload(["tests.support.warm_snakemake", "tests.support.runs"])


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


def settings_for(sources, out, **config):
    return with_absolute_paths(validate(configuration(sources, out, **config)))


@dataclass(frozen=True)
class JobRun:
    stage: str
    video: str


class Jobs(list):
    """The jobs that a run started, in order. `said` is all that Snakemake printed."""

    said = ""

    @property
    def rules(self):
        return [job.stage for job in self]


def curate(sources, out, *options, pages=False, patch=None, **config):
    """Runs the workflow with Snakemake, and returns its jobs. `options` are Snakemake's. A failure is raised.

    `patch` is a module's function, which is called first in the process that the jobs are forked from.
    """
    settings = settings_for(sources, out, **config)
    Path(settings.out).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        request, log, record = (Path(scratch, name) for name in ("config.yaml", "log", "jobs"))
        request.write_text(yaml.safe_dump(settings.model_dump()))
        record.touch()
        arguments = ["--snakefile", SNAKEFILE, "--configfile", request, "--replace-workflow-config", "--cores", 1]
        if not pages and "--until" not in options:
            arguments += ["--omit-from", "report", "compare"]
        arguments = [str(word) for word in (*arguments, *options)]
        process = WARM.Process(target=_run_warm, args=(patch, arguments, settings.out, dict(os.environ), log, record))
        process.start()
        process.join(900)
        jobs = Jobs(
            JobRun(rule, own.get("video", "all")) for rule, own in map(json.loads, record.read_text().splitlines())
        )
        jobs.said = log.read_text(errors="replace")
    if errors := [line.removeprefix(ERROR_PREFIX) for line in jobs.said.splitlines() if line.startswith(ERROR_PREFIX)]:
        raise ReelsiftError("\n".join(errors))
    assert process.exitcode == 0, jobs.said
    return jobs


def _run_warm(patch, *arguments):
    from tests.support.warm_snakemake import run_snakemake

    if patch:
        patch()
    run_snakemake(*arguments)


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
    write_catalog(settings_for(sources, out, **config), known_videos(Layout(Path(out))), refresh)
    return pd.DataFrame(json.loads((Path(out) / "catalog.json").read_text())["videos"])
