"""Each thing that the adapter takes from Snakemake's insides, in a workflow of a few lines."""

import os
import subprocess
import sys
import textwrap

import pytest

pytestmark = pytest.mark.slow

OPENING = """
from pathlib import Path
from reelsift.workflow.snakemake_adapter import SnakemakeSession
session = SnakemakeSession(workflow)
"""
CHECKPOINT = """
def after(wildcards):
    checkpoints.look.get()
    return "hidden"
rule all:
    input: "1.last", "later"
checkpoint look:
    output: touch("looked")
rule behind:
    output: touch("hidden")
rule last:
    input: after
    output: touch("{number}.last")
rule later:
    input: "1.last"
    output: touch("later")
"""


@pytest.fixture
def snakemake(tmp_path):
    def run(rules, *options, succeeds=True):
        (tmp_path / "Snakefile").write_text(OPENING + textwrap.dedent(rules))
        command = [sys.executable, "-m", "snakemake", "--cores", "3", *options]
        done = subprocess.run(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        assert (done.returncode == 0) == succeeds, done.stdout
        return done.stdout

    return run


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], "True False 3 False"),
        (["--dry-run", "--executor", "slurm", "--jobs", "1"], "False True 3 False"),
        (["--dry-run"], "False False 3 False"),
    ],
)
def test_before_the_dag_it_is_known_how_jobs_will_run(snakemake, tmp_path, options, expected):
    (tmp_path / "c.yaml").write_text("a: 1")
    rules = """
    configfile: "c.yaml"
    def tell():
        print("known:", session.executes_jobs, session.on_cluster, session.cores, session.prefix_slurm_job_names("x"))
        print("read:", session.is_inside_job, *session.config_files)
    session.before_dag(tell)
    rule a:
        input: lambda wildcards: print("building") or []
    """
    said = snakemake(rules, *options)
    assert f"known: {expected}\nread: False c.yaml\n" in said and said.index("known:") < said.index("building")


def test_a_module_has_its_name_and_shares_one_object_between_its_readings(snakemake, tmp_path):
    (tmp_path / "inner.smk").write_text(OPENING + "session.once(session.module_name, lambda: print('made for', session.module_name))\nrule a:\n    output: touch('a')\n")  # fmt: skip
    rules = """
    module inner:
        snakefile: "inner.smk"
    use rule * from inner as inner_*
    use rule a from inner as other with:
        output: touch("b")
    """
    assert snakemake(rules, "--dry-run", "b").count("made for inner") == 1


def test_forcing_and_ignoring_times(snakemake, tmp_path):
    (tmp_path / "script.py").write_text("open(snakemake.output[0], 'w')")
    for age, name in enumerate(["source", "scripted", "copied", "forced"]):
        (tmp_path / name).touch()
        os.utime(tmp_path / name, (1000 - age,) * 2)
    rules = """
    session.ignore_times_of_scripts(Path.cwd())
    session.before_dag(lambda: session.force(["forced"]))
    rule all:
        input: "scripted", "copied", "forced"
    rule scripted:
        output: "scripted"
        script: "script.py"
    rule copied:
        input: lambda wildcards: session.without_time("source")
        output: touch("copied")
    rule forced:
        output: touch("forced")
    """
    said = snakemake(rules, "--dry-run")
    assert "rule forced:" in said and "rule scripted:" not in said and "rule copied:" not in said


def test_until_a_rule_behind_a_checkpoint_and_word_of_hidden_jobs(snakemake, tmp_path):
    hidden = 'session.before_dag(lambda: session.tell_of_hidden_jobs("some are hidden"))'
    assert "some are hidden" in snakemake(CHECKPOINT + hidden, "--dry-run")
    until = 'session.before_dag(lambda: (session.extend_until({"behind": "last"}), session.keep_wanting(["1.last"])))'
    snakemake(CHECKPOINT.replace('touch("hidden")', 'touch("{x,hidden}")') + until, "--until", "behind")
    assert [(tmp_path / name).exists() for name in ("hidden", "1.last", "later")] == [True, True, False]
    assert "some are hidden" not in snakemake(CHECKPOINT + hidden, "--dry-run")


def test_an_updated_output_is_neither_removed_nor_put_back(snakemake, tmp_path):
    (tmp_path / "table").write_text("old")
    rules = """
    session.before_dag(lambda: session.keep_when_job_fails(lambda path: path.name == "table"))
    rule a:
        output: update("table"), "stamp"
        shell: "echo -n ' and a note' >> table; false"
    """
    snakemake(rules, succeeds=False)
    assert (tmp_path / "table").read_text() == "old and a note"


def test_the_profiles_defaults_a_limit_on_a_resource_and_the_running_jobs(snakemake):
    rules = """
    session.limit_resource("line", 1)
    def partition(wildcards, **job):
        return f"{session.profile_default('part', wildcards, **job)}-{session.profile_default('none', wildcards, **job)}"
    import threading, time
    def watch():
        while True:
            time.sleep(0.05)
            print("running:", session.has_running_job_without("line"), session.has_running_job_without("other"), flush=True)
    threading.Thread(target=watch, daemon=True).start()
    rule all:
        input: "1.txt", "2.txt"
    rule a:
        output: touch("{n}.txt")
        resources: line=1, part=partition
        shell: "mkdir alone; echo in {resources.part}; sleep 0.5; rmdir alone"
    """
    said = snakemake(rules, "--default-resources", "part=batch")
    assert said.count("in batch-None") == 2 and "running: False True" in said
