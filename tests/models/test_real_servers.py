"""Real Ollama and llama.cpp servers. Their tiny models answer but cannot judge."""

import os
import shutil
import sys
from pathlib import Path

import httpx
import psutil
import pytest

from reelsift import gpu
from reelsift.config.settings import Review
from reelsift.errors import ReelsiftError
from reelsift.models.ollama import digest_of_tag
from reelsift.models.openai import digest_of_listing, openai_chat
from reelsift.models.server import authorisation
from tests.support.runs import curate, read, summary, unavailable

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("servers")]

ANY_ANSWER = {"min_score": 0, "min_confidence": 0}


@pytest.fixture
def review(ollama_sandbox):
    return {
        "backend": "ollama",
        "url": ollama_sandbox["OLLAMA_HOST"],
        "model": "random-qwen3-vl:instruct",
        **ANY_ANSWER,
    }


@pytest.fixture
def own_server(review, ollama_sandbox):
    return {**review, "url": None, "models_dir": ollama_sandbox["OLLAMA_MODELS"]}


def test_six_frames_go_through_ollamas_qwen3_vl(tmp_path, demo, review):
    curate([demo["bigbuckbunny"]], tmp_path, review=review)
    assert read(tmp_path)[["verdict", "review_accepted"]].values.tolist() == [["selected", True]]
    assert len(summary(tmp_path)["provenance"]["models"]["review"][0]) == 64


def test_a_real_vision_model_answers_about_a_sheet(tmp_path, demo, review):
    curate([demo["bigbuckbunny"]], tmp_path, review={**review, "model": "smolvlm2:256m", "images": "sheet"})
    assert len(read(tmp_path)["review_reason"][0]) > 10


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"context_tokens": 4096}, "do not fit the model's context"),
        ({"model": "random-qwen3-vl:thinking"}, "instruct build"),
        ({"model": "absent"}, "ollama pull absent"),
    ],
)
def test_traps_stop_the_job_with_their_mend(tmp_path, demo, review, change, message):
    with pytest.raises(ReelsiftError, match=message):
        curate([demo["bigbuckbunny"]], tmp_path, review={**review, **change}, split={"frame_size": 1280})


def servers_of(out):
    """A job's own server starts in the results folder."""
    return [process for process in psutil.process_iter(["cwd"]) if process.info["cwd"] == str(out)]


def test_a_job_starts_and_stops_its_own_ollama(tmp_path, demo, own_server):
    curate([demo["carphone_pristine"]], tmp_path, review=own_server)
    assert read(tmp_path)["verdict"].tolist() == ["selected"]
    assert not servers_of(tmp_path)


def pretend_to_have_a_driver():
    gpu.NVIDIA_DRIVER = Path(os.devnull)


def test_ollama_on_the_cpu_fails_a_job_that_holds_a_gpu(tmp_path, demo, own_server, monkeypatch):
    monkeypatch.setenv("SLURM_JOB_ID", "1")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "99")
    with pytest.raises(ReelsiftError, match="holds a GPU but cannot use it: Ollama"):
        curate([demo["carphone_pristine"]], tmp_path, patch=pretend_to_have_a_driver, review=own_server)


def test_a_tags_digest_is_the_same_on_disk_and_from_the_server(review, own_server):
    assert digest_of_tag(Review(**own_server)) == digest_of_tag(Review(**review)) != ""


@pytest.fixture
def llama_cpp(ollama_sandbox):
    program = shutil.which("llama-server", path=f"{os.environ['PATH']}:{Path(sys.prefix, 'llama.cpp/bin')}")
    if not program:
        unavailable("llama.cpp is not installed")
    files = Path(ollama_sandbox["OLLAMA_SANDBOX_GGUF"])
    command = [
        program,
        "-m",
        "{model_path}",
        "--mmproj",
        str(files / "mmproj.gguf"),
        "--host",
        "127.0.0.1",
        "--port",
        "{port}",
        "--chat-template",
        "smolvlm",
        "--no-jinja",
    ]
    return {"backend": "openai", "model": str(files / "model.gguf"), "server_command": command, "images": "sheet"}


def test_llama_cpp_takes_only_the_jobs_key_and_lists_its_model(llama_cpp, monkeypatch):
    monkeypatch.setenv("LLAMA_API_KEY", "inherited")
    with openai_chat(Review(**llama_cpp), llama_cpp["model"]) as chat:
        question = {"messages": [{"role": "user", "content": "Hello"}], "max_tokens": 1}
        assert chat.post("/chat/completions", question)["choices"]
        for headers in {}, authorisation("inherited"):
            reply = httpx.post(f"{chat.url}/chat/completions", json=question, headers=headers, trust_env=False)
            assert reply.status_code == 401
        assert digest_of_listing(Review(backend="openai", url=chat.url))


def test_a_job_starts_and_stops_llama_cpp(tmp_path, demo, llama_cpp):
    curate([demo["bigbuckbunny"]], tmp_path, review=llama_cpp)
    assert len(read(tmp_path)["review_reason"][0]) > 10
    assert not servers_of(tmp_path)
