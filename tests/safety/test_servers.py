"""Model servers that refuse, talk nonsense, change their model, or could be used by others."""

import hashlib
import json
import sys
from dataclasses import replace

import pytest

from reelsift.errors import ReelsiftError
from tests.support import fake_vllm
from tests.support.chat_server import ChatServer, CutShort, Failure
from tests.support.runs import call, read

pytestmark = pytest.mark.slow

NO_EXPORT = {"export": {"formats": []}}
FILTERED = Failure(400, "This picture is not allowed in this context.")


@pytest.fixture
def project(project):
    project.settings = NO_EXPORT
    return project


def spoil(server, reply, reviews=(), captions=()):
    """Gives `reply` about the clips that come in these places, and whenever they are asked about again."""
    answer, seen = server.script, {True: [], False: []}

    def script(number):
        body = server.questions[number]
        is_review = "accepted" in body["response_format"]["json_schema"]["schema"]["properties"]
        pictures = body["messages"][0]["content"][:-1]
        if pictures[0] == pictures[-1]:  # The control question.
            return answer(number)
        if pictures not in seen[is_review]:
            seen[is_review].append(pictures)
        return reply if seen[is_review].index(pictures) in (reviews if is_review else captions) else answer(number)

    server.script = script


def causes(project):
    return project.clips()["reason"].str.partition(":")[0].value_counts().to_dict()


def test_refusals_of_a_content_filter_are_answers(project):
    project.add(d=4, e=5, f=6)
    spoil(project.server, FILTERED, reviews=range(1, 10), captions=[0])
    project.command()
    assert causes(project) == {"refused by the server": 10, "": 2}
    assert project.clips()["verdict"].value_counts().to_dict() == {"review": 10, "selected": 2}
    asked = len(project.server.questions)
    project.run(review={"min_score": 60})
    assert len(project.server.questions) == asked and causes(project)["refused by the server"] == 10


def test_a_server_that_refuses_everything_fails_the_job(project):
    project.server.script = lambda _: Failure(400, "unknown field: response_format")
    with pytest.raises(ReelsiftError, match="unknown field"):
        project.run()
    assert not list(project.out.rglob("*.arrows"))


def test_nonsense_fails_the_job_and_is_gone_once_the_server_is_mended(project):
    mended, project.server.script = project.server.script, lambda _: "!!!!"
    assert "'!!!!'" in project.command(succeeds=False)
    project.server.script = lambda _: CutShort("", "abort")
    with pytest.raises(ReelsiftError, match="gave up the request"):
        project.run()
    project.server.script = lambda number: mended(number) if "accepted" in mended(number) else ""
    with pytest.raises(ReelsiftError, match="caption for no clip"):
        project.run()
    project.server.script = mended
    project.run()
    assert causes(project) == {"": 6}


def test_unreadable_answers_can_be_asked_again(project):
    mended = project.server.script
    spoil(project.server, "!!!!", reviews=[1], captions=[4])
    project.run()
    assert causes(project) == {"": 4, "unreadable answer": 1, "unreadable caption": 1}
    project.server.script, asked = mended, len(project.server.questions)
    assert call("reelsift", "ask-again", "results", cwd=project.folder).strip().endswith(": 2")
    project.run()
    assert causes(project) == {"": 6} and len(project.server.questions) == asked + 3


@pytest.fixture
def starts(tmp_path, monkeypatch):
    """Returns what each of the jobs' own servers has noted about its start."""
    (log := tmp_path / "starts").touch()
    monkeypatch.setenv("FAKE_VLLM_LOG", str(log))
    return lambda: [json.loads(line) for line in log.read_text().splitlines()]


def served_from(weights, *more):
    if not weights.exists():
        weights.write_text(weights.stem)
    command = [sys.executable, fake_vllm.__file__, "--port={port}", "--model", str(weights), *more]
    return {"url": None, "server_command": command}


def test_each_model_file_has_its_own_answers_wherever_it_lies(project, starts):
    small, large = (served_from(project.folder / f"{name}.gguf") for name in ("small", "large"))
    project.command(review=small, experiments={"large": {"review": large}})
    for folder, name in (project.out, "small"), (project.out / "experiments/large", "large"):
        assert set(read(folder)[["review_reason", "caption"]].values.flat) == {name}

    started = len(starts())
    moved = replace(project, folder=project.folder.rename(project.folder.with_name("moved")))
    moved.run(review=served_from(moved.folder / "large.gguf", "--threads", "2"))
    assert set(moved.clips()["caption"]) == {"large"} and len(starts()) == started


def test_a_model_is_known_by_what_its_server_says_and_not_by_its_address(project):
    project.run()
    with ChatServer() as other:
        other.script = lambda number: other.fill_in(number, caption="other")
        with pytest.raises(ReelsiftError, match=r"set review\.model_label in 'b'"):
            project.run(experiments={"b": {"review": other.settings()}})
        project.run(review=other.settings())
        assert not other.questions
        other.root = "/models/large"
        assert "another model than before" in project.run(review=other.settings()).said
    assert set(project.clips()["caption"]) == {"other"}


def test_an_ollama_tag_that_was_pulled_anew_is_another_model(project):
    server, review = project.server, project.server.settings("ollama")
    server.script = lambda number: server.fill_in(number, reason=server.digest, caption=server.digest)
    first, second = (hashlib.sha256(weights).hexdigest() for weights in (b"first", b"second"))
    for server.digest in first, second, first:
        project.run(review=review)
        assert set(project.clips()[["review_reason", "caption"]].values.flat) == {server.digest}
    assert len(server.questions) == 2 * 12


def test_each_jobs_server_has_a_key_of_its_own(project, starts, monkeypatch):
    monkeypatch.setenv("VLLM_API_KEY", "inherited")
    project.command(review=served_from(project.folder / "small.gguf") | {"startup_seconds": 60})
    assert causes(project) == {"": 6}
    keys = {start["key"] for start in starts()}
    assert len(keys) == len(starts()) == 2 and min(map(len, keys)) >= 32
    stored = b"".join(path.read_bytes() for path in project.out.rglob("*") if path.is_file())
    for start in starts():
        assert start["key"] not in str(start["words"]) and start["key"].encode() not in stored
        assert not start["reports_usage"]


def test_a_server_with_another_key_fails_at_once(project, starts):
    with pytest.raises(ReelsiftError, match=r"take any other out of review\.server_command"):
        project.run(review=served_from(project.folder / "small.gguf", "--api-key", "mine"))
