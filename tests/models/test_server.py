import os
import subprocess
import sys
from pathlib import Path

import httpx
import psutil
import pytest

from reelsift import gpu
from reelsift.errors import ReelsiftError
from reelsift.models.server import own_server
from reelsift.video.nvdec import nvdec

WEB_SERVER = [sys.executable, "-m", "http.server", "--bind", "127.0.0.1", "{port}"]


def test_the_server_ends_with_a_job_that_is_killed(tmp_path):
    code = (
        f"from reelsift.models.server import *\nwith own_server({WEB_SERVER}, {{}}, '/', 60) as url: input(url + '\\n')"
    )
    with subprocess.Popen(
        [sys.executable, "-uc", code], stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=tmp_path, text=True
    ) as job:
        url = next(line.strip() for line in job.stdout if line.startswith("http"))
        assert httpx.get(url, trust_env=False).is_success
        started = psutil.Process(job.pid).children(recursive=True)
        job.kill()
    _, alive = psutil.wait_procs(started, timeout=20)
    assert [process for process in alive if process.status() != psutil.STATUS_ZOMBIE] == []


@pytest.mark.parametrize(
    ("command", "message"),
    [(["false"], "ended with status 1"), (["absent"], "not on PATH"), (["sleep", "60"], "not ready")],
)
def test_a_server_that_does_not_start_is_named(command, message):
    with pytest.raises(ReelsiftError, match=message), own_server(command, {}, "/", 8):
        pass


@pytest.fixture
def unusable_gpu(monkeypatch):
    monkeypatch.setattr(gpu, "NVIDIA_DRIVER", Path(os.devnull))
    monkeypatch.setenv("SLURM_JOB_ID", "1")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "99")


def test_nvdec_does_not_crawl(unusable_gpu):
    with pytest.raises(ReelsiftError, match="cannot open CUDA"):
        nvdec()


@pytest.mark.slow
def test_torch_does_not_crawl(unusable_gpu, tmp_path):
    from reelsift.models.embedder import Embedder

    with pytest.raises(ReelsiftError, match="holds a GPU but cannot use it: torch"):
        Embedder(tmp_path, 1)


def test_a_server_that_leaves_the_card_empty_does_not_crawl(unusable_gpu, tmp_path, monkeypatch):
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho $USED\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("USED", "9000")
    gpu.check_gpu_is_loaded("vllm")
    monkeypatch.setenv("USED", "3")
    with pytest.raises(ReelsiftError, match="vllm has put nothing"):
        gpu.check_gpu_is_loaded("vllm")
