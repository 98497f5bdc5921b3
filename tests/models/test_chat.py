"""The verdict logic, against a scripted server."""

import base64
import threading
from contextlib import ExitStack

import pandas as pd
import pytest

from reelsift.config.settings import Review
from reelsift.errors import ReelsiftError
from reelsift.models.backends import ChatModel
from reelsift.models.request import ModelRequest, Refusal
from reelsift.video.pictures import decode_jpeg
from tests.support.chat_server import GOOD, ChatServer, CutShort, Failure
from tests.support.runs import curate, read, summary


@pytest.mark.parametrize("backend", ["ollama", "openai"])
def test_no_answer_goes_silently_away(tmp_path, videos, chat_server, backend):
    replies = [
        '```json\n{"accepted": true, "confidence": 1, "score": 90, "reason": "=1+1"}\n```',
        {**GOOD, "accepted": False, "score": 10}, {**GOOD, "confidence": 9}, CutShort('{"accepted": tr'), {**GOOD, "score": 20},
    ]  # fmt: skip
    chat_server.script = replies.__getitem__
    curate([videos], tmp_path, review=chat_server.settings(backend))
    assert read(tmp_path)["verdict"].tolist() == ["selected", "rejected", "review", "review", "review"]
    reasons = pd.read_csv(tmp_path / "review_required.csv")["reason"]
    assert reasons.str.partition(":")[0].tolist() == ["unreadable answer", "unreadable answer", "contradictory answer"]
    assert pd.read_csv(tmp_path / "selected_clips.csv")["review_reason"].tolist() == ["'=1+1"]
    assert summary(tmp_path)["stages"]["review"]["model_calls"] == 5


def test_what_ollama_is_sent(tmp_path, videos, chat_server):
    curate([videos], tmp_path, review=chat_server.settings("ollama"))
    question = chat_server.questions[0]
    assert (question["truncate"], question["options"]["temperature"], question["options"]["num_ctx"]) == (
        False,
        0,
        8192,
    )
    assert question["format"]["required"] == ["accepted", "confidence", "score", "reason"]
    assert len(set(question["messages"][0]["images"])) == 6
    assert summary(tmp_path)["provenance"]["models"]["review"] == ["abc123"]


def test_what_an_openai_server_is_sent(tmp_path, videos, chat_server):
    curate([videos], tmp_path, review=chat_server.settings(images="sheet"))
    question = chat_server.questions[0]
    assert set(question) == {"model", "messages", "temperature", "max_tokens", "response_format"}
    picture, _ = question["messages"][0]["content"]
    assert decode_jpeg(base64.b64decode(picture["image_url"]["url"].partition(",")[2])).shape == (2 * 288, 3 * 512, 3)


def test_requests_are_concurrent(tmp_path, videos, chat_server):
    everyone = threading.Barrier(5, timeout=60)
    chat_server.script = lambda _: (everyone.wait(), GOOD)[1]
    curate([videos], tmp_path, review=chat_server.settings(concurrency=5))
    assert (read(tmp_path)["verdict"] == "selected").all()


def test_a_busy_server_is_asked_again(tmp_path, videos, chat_server):
    chat_server.script = lambda number: Failure(429, headers={"Retry-After": "1"}) if number == 1 else GOOD
    curate([videos], tmp_path, review=chat_server.settings(attempts=2))
    assert len(chat_server.questions) == 6 and (read(tmp_path)["verdict"] == "selected").all()


@pytest.mark.parametrize("backend", ["ollama", "openai"])
def test_an_aborted_request_is_sent_again(chat_server, backend):
    chat_server.script = [CutShort("", "abort"), GOOD].__getitem__
    assert review_once(chat_server.settings(backend, attempts=2)) == GOOD


@pytest.mark.parametrize(
    "text",
    [
        "the input length exceeds the context length",
        "request (9000 tokens) exceeds the available context size (8192 tokens)",
        "This model's maximum context length is 8192 tokens",
        "The decoder prompt (length 9000) is longer than the maximum model length of 8192",
    ],
)
def test_a_short_context_stops_the_job(chat_server, text):
    chat_server.script = lambda _: Failure(400, text)
    with pytest.raises(ReelsiftError, match="do not fit the model's context"):
        review_once(chat_server.settings())


@pytest.mark.parametrize("reply", [Failure(400, "exceeds our limits in this context"), CutShort("", "content_filter")])
def test_what_counts_as_a_refusal(chat_server, reply):
    chat_server.script = lambda _: reply
    assert isinstance(review_once(chat_server.settings()), Refusal)


def review_once(settings):
    with ExitStack() as stack:
        [reply] = ChatModel(Review(**settings)).open("", 1, stack).review([ModelRequest("key", [], "")])
    return reply.answer


def test_a_clip_without_a_reply_waits_for_the_next_run(tmp_path, videos, chat_server):
    chat_server.script = lambda number: Failure(500) if number == 1 else GOOD
    curate([videos], tmp_path, review=chat_server.settings())
    assert read(tmp_path)["reason"][1].startswith("no answer")
    curate([videos], tmp_path, review=chat_server.settings())
    assert len(chat_server.questions) == 6 and (read(tmp_path)["verdict"] == "selected").all()


def test_a_dead_server_stops_the_job_and_leaves_no_verdict(tmp_path, videos):
    with ChatServer() as server:
        review = server.settings()
    with pytest.raises(ReelsiftError, match="cannot reach the review server"):
        curate([videos], tmp_path, review=review)
    assert not list(tmp_path.rglob("*.arrows"))


def test_no_question_is_asked_twice(tmp_path, videos, chat_server):
    review = chat_server.settings()
    curate([videos], tmp_path, review=review, score={"min_score": 85})
    assert 0 < len(chat_server.questions) < 5
    curate([videos], tmp_path, review=review)
    assert len(chat_server.questions) == 5
    stricter = curate([videos], tmp_path, review={**review, "min_score": 80}, score={"min_score": 80})
    assert [job.stage for job in stricter] == ["dedup", "select"]
    (videos / "bikes.mp4").touch()
    curate([videos], tmp_path, review=review)
    assert len(chat_server.questions) == 5


def test_the_key_is_sent_and_never_shown(tmp_path, videos, chat_server, monkeypatch, capfd):
    key = "sk-very-secret-key"
    monkeypatch.setenv("OPENAI_API_KEY", key)
    chat_server.script = lambda number: [{**GOOD, "reason": key}, Failure(500, key), Failure(401, f"bad {key}")][number]
    with pytest.raises(ReelsiftError, match=r"HTTP 401.*\$OPENAI_API_KEY") as caught:
        curate([videos], tmp_path / "out", review=chat_server.settings())
    assert set(chat_server.authorisations) == {f"Bearer {key}"}
    stored = b"".join(path.read_bytes() for path in (tmp_path / "out").rglob("*") if path.is_file())
    assert key not in str(caught.value) + "".join(capfd.readouterr()) and key.encode() not in stored
