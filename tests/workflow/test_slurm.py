"""`snakemake --profile slurm` on a real Slurm with two nodes, which its commands find only by SLURM_CONF."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import tempfile
import threading
from pathlib import Path

import psutil
import pytest

from reelsift.stages.download import DOWNLOAD_MEM_MB
from tests.content.conftest import tiny  # noqa: F401
from tests.support.chat_server import GOOD
from tests.support.runs import (
    PROGRAMS,
    REPOSITORY,
    assert_same_results,
    call,
    config_file,
    curate,
    finish,
    read,
    start,
    unavailable,
    wait_until,
)  # fmt: skip
from tests.workflow.test_docs import blocks

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("slurm")]

SNAKEMAKE = "snakemake", "--profile", "slurm", "--slurm-init-seconds-before-status-checks", 1


@pytest.fixture(scope="module")
def slurm():
    if not shutil.which("slurmctld", path="/usr/sbin") or os.geteuid():
        unavailable("Slurm is not installed, or there is no root to start it with")
    script = REPOSITORY / "scripts" / "slurm-sandbox"
    with tempfile.TemporaryDirectory() as state, pytest.MonkeyPatch.context() as patch:
        Path(state).chmod(0o755)
        patch.setenv("SLURM_SANDBOX_DIR", f"{state}/slurm")
        if subprocess.run([script, "up"]).returncode:
            unavailable("Slurm cannot start here")
        patch.setenv("SLURM_CONF", f"{state}/slurm/slurm.conf")
        yield
        subprocess.run([script, "down"], check=True)


@pytest.fixture
def project(slurm, tmp_path):
    call("reelsift", "init", "project", cwd=tmp_path)
    return tmp_path / "project"


def configure(project, videos, **settings):
    config_file(project / "config/config.yaml", [videos], "results", **settings)


def slurm_says(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


def records(project):
    """Slurm's own record of each of the project's jobs, with its rule."""
    jobs = [
        dict(word.partition("=")[::2] for word in line.split())
        for line in slurm_says("scontrol", "-o", "show", "job").splitlines()
    ]
    return [
        (job["Comment"].split("_")[1], job) for job in jobs if job.get("WorkDir") == str(project) and "Comment" in job
    ]


def test_the_whole_workflow_with_a_private_ollama_that_dies_once(project, videos, tmp_path, ollama_sandbox):
    review = {
        "backend": "ollama",
        "model": "random-qwen3-vl:instruct",
        "models_dir": ollama_sandbox["OLLAMA_MODELS"],
        "min_score": 0,
        "min_confidence": 0,
        "attempts": 2,
        "concurrency": 1,
    }
    settings = {"review": review, "embed": {"enabled": True}}
    configure(project, videos, **settings, cluster={"account": "lab", "gpu_type": "a100-80gb", "gpu_threads": 2})
    assert "fault" not in call("reelsift", "doctor", cwd=project)
    run = start(*SNAKEMAKE, cwd=project)
    wait_until(lambda: records(project), run)
    (project / "config/config.yaml").write_text("broken: [")

    wait_until(lambda: any(project.glob("results/work/journals/review-*/*/*")), run)
    job = next(
        p
        for p in psutil.process_iter(["cmdline"])
        if any(word.startswith(f"{project}/.snakemake/scripts/") for word in p.info["cmdline"][1:2])
    )
    next(
        child
        for child in job.children(recursive=True)
        if child.cmdline()[-2:] == ["ollama", "serve"] and child.name() == "ollama"
    ).kill()
    finish(run)

    *jobs, one, other = records(project)
    assert {one[0], other[0]} == {"report", "compare"}
    assert [(rule, job["Partition"], job.get("TresPerJob"), job["JobState"]) for rule, job in jobs] == [
        *((rule, "cpu", None, "COMPLETED") for rule in ("ffprobe", "split", "score")),
        ("review", "gpu", "gres:gpu:a100-80gb:1", "FAILED"),
        *((rule, "gpu", "gres:gpu:a100-80gb:1", "COMPLETED") for rule in ("review", "embed")),
        *((rule, "cpu", None, "COMPLETED") for rule in ("dedup", "select")),
    ]
    assert {job["Account"] for _, job in jobs} == {"lab"}
    assert {job["NodeList"] for _, job in jobs} == {"node1", "node2"}
    assert jobs[4][1]["TimeLimit"] > jobs[3][1]["TimeLimit"]
    curate([videos], tmp_path / "local", **settings)
    assert_same_results(project / "results", tmp_path / "local")


def test_scancel_requeue_and_a_killed_driver_in_the_middle_of_review(project, videos, tmp_path, chat_server):
    held = {1: threading.Event(), 3: threading.Event(), 5: threading.Event()}
    chat_server.script = lambda number: (number in held and held[number].wait(600), GOOD)[1]
    settings = {"review": chat_server.settings()}
    curate([videos], project / "results", "--until", "score", **settings)
    configure(project, videos, **settings)

    def review_job_at(question):
        wait_until(lambda: len(chat_server.questions) > question, run)
        return records(project)[-1][1]["JobId"]

    try:
        run = start(*SNAKEMAKE, "--retries", 0, cwd=project)
        slurm_says("scancel", review_job_at(1))
        finish(run, succeeds=False)

        run = start(*SNAKEMAKE, cwd=project)
        slurm_says("scontrol", "requeue", number := review_job_at(3))
        wait_until(lambda: slurm_says("squeue", "-h", "-j", number, "-o", "%T") == "PENDING", run)
        slurm_says("scontrol", "update", f"JobId={number}", "StartTime=now")
        review_job_at(5)
        run.send_signal(signal.SIGKILL)
        finish(run, succeeds=False)

        run = start(*SNAKEMAKE, cwd=project)
        assert f"scancel {number}" in next(line for line in run.stdout if line.startswith("Waiting"))
    finally:
        for event in held.values():
            event.set()
    finish(run)
    assert len(chat_server.questions) == 5 + 2  # The two that were in flight when their job ended.
    assert {job["Partition"] for _, job in records(project)} == {"cpu"}
    curate([videos], tmp_path / "calm", **settings)
    assert_same_results(project / "results", tmp_path / "calm")


def test_doctor_finds_what_is_missing_before_any_job(project, videos):
    review = {"backend": "openai", "server_command": ["absent-server", "{port}"]}
    cluster = {"cpu_partition": "batch", "gpu_type": "h100", "account": "nobody"}
    configure(project, videos / "absent", review=review, cluster=cluster, embed={"enabled": True, "model": "./absent"})
    said = call("reelsift", "doctor", cwd=project, succeeds=False)
    faults = [line[6:].partition(":")[0] for line in said.splitlines() if line.startswith("fault")]
    assert faults == ["configuration", "model", "absent-server", "cpu_partition", "GPU type", "account"]
    assert "one of cpu, gpu, other" in said


def test_an_archive_query_becomes_an_export_with_downloads_on_their_partition(project, demo, web):
    web.search(["film"])
    web.item("film", {"film.mp4": demo["bigbuckbunny"].read_bytes()}, licenseurl="https://creativecommons.org/licenses/by/3.0/")  # fmt: skip
    settings = {"archive": web.archive(), "export": {"formats": ["folder"], "preset": "wan", "speed": "ultrafast"}}
    configure(project, "ia:collection:films", **settings, cluster={"transfer_partition": "gpu"})
    call(*SNAKEMAKE, cwd=project)
    assert [rule for rule, job in records(project) if job["Partition"] == "gpu"] == ["download", "refetch"]
    [clip] = read(project / "results/export", "manifest").itertuples()
    assert (clip.frames, clip.licence_status, len(web.asked("/storage"))) == (81, "open", 1)
    assert not list(project.glob("results/work/downloads/*/*"))


def test_the_documented_driver_job_with_the_profiles_account_and_partition(project, demo, tiny):  # noqa: F811
    (project / "videos").mkdir(exist_ok=True)
    for name in "carphone_pristine", "carphone_distorted":  # Padded, so that one machine would make two packs of them.
        os.truncate(shutil.copy(demo[name], project / "videos"), 250_000_000)
    classifier = {"model": str(tiny["folder"] / "classifier"), "label": "nsfw"}
    configure(project, "videos", measures=["nsfw"], content={"nsfw": classifier}, cluster={"gpu_partition": "gpu"})
    with (project / "profiles/slurm/config.yaml").open("a") as profile:
        profile.write("default-resources:\n  slurm_account: lab\n  slurm_partition: other\n")

    call("snakemake", "--cores", 1, "--until", "fetch", cwd=project)
    assert len(list(project.glob("results/work/catalog/*"))) == 2
    [command] = [
        line
        for block in blocks(REPOSITORY / "docs/cluster.md", "sh")
        for line in block.splitlines()
        if "sbatch" in line
    ]
    assert int(re.search(r"--mem (\d+)G", command)[1]) * 1000 >= DOWNLOAD_MEM_MB + 2000
    command = command.replace("--profile slurm", f"{shlex.join(map(str, SNAKEMAKE[1:]))} --until measure")
    environment = {**os.environ, "PATH": f"{PROGRAMS}:{os.environ['PATH']}"}
    done = subprocess.run(["sbatch", "--wait", *shlex.split(command)[1:]], cwd=project, env=environment, timeout=600)
    assert done.returncode == 0, next(project.glob("slurm-*.out")).read_text()
    assert [(rule, job["Account"], job["Partition"]) for rule, job in records(project)] == [
        *((rule, "lab", "other") for rule in ("ffprobe", "split", "score")),
        ("measure", "lab", "gpu"),
    ]
