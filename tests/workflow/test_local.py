"""The whole workflow through Snakemake, on this machine."""

import os
import signal
import subprocess
import threading

import pytest

from tests.support.chat_server import GOOD
from tests.support.runs import (
    REPOSITORY,
    assert_same_results,
    call,
    config_file,
    curate,
    finish,
    read,
    start,
    summary,
    unavailable,
    wait_until,
    written,
)  # fmt: skip

pytestmark = pytest.mark.slow

SNAKEFILE = REPOSITORY / "workflow" / "Snakefile"
ONE_EACH = {"cpu_videos": 1}


def test_the_command_and_plain_snakemake_give_the_same_clips_with_the_default_models(tmp_path):
    said = call("reelsift", "run", "demo:", "--out", "one", cwd=tmp_path)
    assert "4 videos → 9 shots → 6 clips → 5 selected" in said and str(tmp_path / "one") in said
    (tmp_path / "config").symlink_to(REPOSITORY / "config")
    assert "6 clips → 5 selected" in call("snakemake", "--snakefile", SNAKEFILE, "--cores", 2, cwd=tmp_path)
    plain, captioned = read(tmp_path / "one").drop(columns="caption"), read(tmp_path / "results")
    assert plain.equals(captioned[plain.columns])
    assert captioned.loc[captioned["verdict"] == "selected", "caption"].str.len().min() > 40


def test_reruns_do_only_what_changed(tmp_path, videos):
    out = tmp_path / "my results"
    config = config_file(tmp_path / "c.yaml", [videos], out, experiments={"strict": {"score": {"min_score": 90}}})
    snakemake = "snakemake", "--snakefile", SNAKEFILE, "--configfile", config
    assert "split" in call(*snakemake, "--dry-run", cwd=tmp_path) and not out.exists()
    call(*snakemake, "--cores", 1, "--until", "download", cwd=tmp_path)
    (tmp_path / "no-torch").mkdir()
    (tmp_path / "no-torch/torch.py").write_text("raise SystemExit('torch was imported')")
    call(*snakemake, "--cores", 2, cwd=tmp_path, env={**os.environ, "PYTHONPATH": str(tmp_path / "no-torch")})
    decoded, first = written(out, "ffprobe", "split", "score"), read(out)
    assert summary(out / "experiments/strict")["counts"]["selected"] < summary(out)["counts"]["selected"]
    assert "Nothing to be done" in call(
        *snakemake, "--cores", 1, "--config", "cluster={cpu_partition: x}", cwd=tmp_path
    )

    # From another directory, where Snakemake has no record of the first run.
    call("reelsift", "run", "--config", config, "--set", "score.min_score=99", cwd=videos)
    assert summary(out)["counts"]["selected"] == 0
    call(*snakemake, "--cores", 2, cwd=tmp_path)
    assert read(out).equals(first) and written(out, "ffprobe", "split", "score") == decoded


def test_a_run_in_which_every_video_fails_fails_every_time(tmp_path):
    (tmp_path / "empty.mp4").touch()
    for _ in range(2):
        assert "every video failed" in call("reelsift", "run", "empty.mp4", cwd=tmp_path, succeeds=False)
    assert "empty" in (tmp_path / "results/failed_videos.csv").read_text()


def test_a_mistake_in_the_configuration_gets_one_line(tmp_path):
    config = config_file(tmp_path / "c.yaml", ["demo:"], "out", scor={})
    said = call(
        "snakemake", "--snakefile", SNAKEFILE, "--configfile", config, "--cores", 1, cwd=tmp_path, succeeds=False
    )
    assert "did you mean 'score'" in said and "Traceback" not in said


@pytest.mark.parametrize(
    "moment", ["catalog/*.json", "split/*/*.parquet", "journals/*/*/*.arrows", "dedup/*/*.parquet"]
)
def test_killed_at_any_point(tmp_path, videos, chat_server, moment):
    settings = {"review": chat_server.settings(), "packs": ONE_EACH}
    config, out = config_file(tmp_path / "c.yaml", [videos], "out", **settings), tmp_path / "out"
    run = start("reelsift", "run", "--config", config, cwd=tmp_path, start_new_session=True)
    wait_until(lambda: any((out / "work").glob(moment)), run)
    os.killpg(run.pid, signal.SIGKILL)
    finish(run, succeeds=False)
    finished = {path: when for path, when in written(out, "split", "score").items() if path.suffix == ".parquet"}
    call("reelsift", "run", "--config", config, cwd=tmp_path)
    assert finished.items() <= written(out, "split", "score").items()
    assert len(chat_server.questions) <= 5 + 1  # One may have been in flight.
    curate([videos], tmp_path / "calm", **settings)
    assert_same_results(out, tmp_path / "calm")


def test_during_a_run(tmp_path, videos, chat_server):
    go_on = threading.Event()
    chat_server.script = lambda _: (go_on.wait(300), GOOD)[1]
    config = config_file(tmp_path / "c.yaml", [videos], tmp_path / "out", review=chat_server.settings())
    run = start("snakemake", "--snakefile", SNAKEFILE, "--configfile", config, "--cores", 2, cwd=tmp_path)
    try:
        wait_until(lambda: chat_server.questions, run)
        config_file(config, [videos], tmp_path / "out", score={"min_score": 100})
        assert "in use by another run" in call("reelsift", "run", "--config", config, cwd=videos, succeeds=False)
        status = call("reelsift", "status", "out", cwd=tmp_path).split("\n")
        assert status[0] == "running" and [line.split()[:2] for line in status[4:6]] == [
            ["score", "3"],
            ["review", "0"],
        ]
    finally:
        go_on.set()
    finish(run)
    assert summary(tmp_path / "out")["counts"]["selected"] == 5
    assert call("reelsift", "status", "out", cwd=tmp_path).startswith("finished")


def test_a_full_disk_is_no_verdict(tmp_path, videos):
    (disk := tmp_path / "disk").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=700k", "tmpfs", disk], capture_output=True).returncode:
        unavailable("a small file system cannot be mounted without root")
    try:
        command = "reelsift", "run", "--config", config_file(tmp_path / "c.yaml", [videos], disk)
        assert "No space left on device" in call(*command, cwd=tmp_path, succeeds=False)
        subprocess.run(["mount", "-o", "remount,size=50m", disk], check=True)
        call(*command, cwd=tmp_path)
        curate([videos], tmp_path / "calm")
        assert_same_results(disk, tmp_path / "calm")
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)


def test_as_a_module(tmp_path, videos):
    config_file(tmp_path / "curation.yaml", [videos], "curated")
    (tmp_path / "Snakefile").write_text(
        "from reelsift.cli.bundled import SNAKEFILE\n"
        "configfile: 'curation.yaml'\n"
        "module curation:\n    snakefile: str(SNAKEFILE)\n    config: config\n"
        "use rule * from curation as curation_*\n"
        "rule count:\n    input: 'curated/selected_clips.csv'\n    output: 'n'\n    shell: 'wc -l < {input} > {output}'\n"
    )
    call("snakemake", "--cores", 2, "n", cwd=tmp_path)
    assert (tmp_path / "n").read_text() == "6\n"
