"""Captions and questions, against a scripted server."""

import json
import shutil

import pytest

from reelsift.config.experiments import merged
from reelsift.errors import ReelsiftError
from reelsift.selection.decisions.decision import Decision
from reelsift.selection.decisions.log import LogWriter
from reelsift.workflow.latest import latest_run
from tests.support.chat_server import CutShort, Failure
from tests.support.runs import curate, read, summary


def prompt(question):
    return question["messages"][0]["content"][-1]["text"]


def test_only_selected_clips_are_captioned_and_none_twice(tmp_path, videos, chat_server, speaking):
    shutil.copy(videos / "bigbuckbunny.mp4", videos / "copy.mp4")
    curate([videos], tmp_path, **speaking, score={"min_score": 85})
    first = read(tmp_path)
    assert set(first["verdict"]) == {"selected", "rejected", "duplicate"}
    for column in "caption", "caption_short":
        assert first[column].notna().equals(first["verdict"] == "selected")
    assert len(chat_server.questions) == first["caption"].count()
    curate([videos], tmp_path, **speaking)
    assert len(chat_server.questions) == 5
    used = summary(tmp_path)["stages"]["caption"]
    assert (used["model_calls"], used["prompt_tokens"], used["answer_tokens"]) == (5, 500, 50)


def test_the_prompt_has_the_users_file_language_and_the_cameras_motion(tmp_path, demo, chat_server, speaking):
    (tmp_path / "prompt.txt").write_text("Décris le lapin.\r\n", encoding="utf-8-sig")
    own = {"language": "French", "prompt": {"file": str(tmp_path / "prompt.txt")}}
    config = merged(speaking, {"experiments": {"french": {"caption": own}}})
    curate([demo["bigbuckbunny"]], tmp_path / "out", **config)
    (french,) = [prompt(question) for question in chat_server.questions if "French" in prompt(question)]
    assert '"caption" (text): Décris le lapin.\n' in french and "The camera is still." in french
    (tmp_path / "prompt.txt").unlink()
    assert latest_run(tmp_path / "out")[0].experiments["french"].settings.caption.prompt == "Décris le lapin."


@pytest.mark.parametrize("backend", ["ollama", "openai"])
def test_questions_are_one_request_and_gate_the_captions(tmp_path, videos, chat_server, backend):
    chat_server.script = lambda n: chat_server.fill_in(
        n, gore=n == 5, json=n, style="other" if n == 6 else "live action"
    )
    content = {
        "questions": {"json": {"prompt": "How many wheels?", "type": "number"}},
        "keep": {"style": "Live Action"},
    }
    config = {"measures": ["gore", "style", "caption"], "content": content, "review": chat_server.settings(backend)}
    curate([videos], tmp_path, **config, score={"bounds": {"gore": {"max": 0}}})
    clips = read(tmp_path)
    assert clips["json"].tolist() == [5, 6, 7, 8, 9] and clips["gore"].tolist() == [True, False, False, False, False]
    assert clips["reason"][:3].tolist() == ["out of bounds: gore 1 is above 0", "not kept: style is other", ""]
    assert len(chat_server.questions) == 5 + 5 + 3
    assert summary(tmp_path)["stages"]["review"]["prompt_tokens"] == 500


def test_a_clip_without_a_caption_is_not_selected(tmp_path, videos, chat_server, speaking):
    faults = [Failure(500), CutShort('{"caption": "A'), {"caption": " ", "caption_short": "a"}]
    chat_server.script = lambda number: faults[number] if number < 3 else chat_server.fill_in(number)
    curate([videos], tmp_path, **speaking)
    causes = ["no answer", "unreadable caption", "unreadable caption", "", ""]
    assert read(tmp_path)["reason"].str.partition(":")[0].tolist() == causes
    curate([videos], tmp_path, **speaking)
    assert len(chat_server.questions) == 6 and read(tmp_path)["verdict"][0] == "selected"


def test_a_server_that_captions_nothing_fails_the_job(tmp_path, demo, chat_server, speaking):
    chat_server.script = lambda _: Failure(500)
    with pytest.raises(ReelsiftError, match="caption for no clip"):
        curate([demo["bigbuckbunny"]], tmp_path, **speaking)


def test_the_summary_and_the_check_are_told_the_captions(tmp_path, demo, chat_server, speaking):
    curate([demo["bigbuckbunny"]], tmp_path, **speaking, measures=["summary", "frame_captions", "caption_is_true"])
    clip = read(tmp_path).iloc[0]
    assert json.loads(clip["frame_captions"]) == ["text 2", "text 3", "text 4"]
    assert [len(question["messages"][0]["content"]) - 1 for question in chat_server.questions] == [6, 6, 1, 1, 1, 0]
    assert "Its caption is: text 0" in prompt(chat_server.questions[1])
    assert "Caption: text 0" in prompt(chat_server.questions[5]) and "text 4" in prompt(chat_server.questions[5])
    assert (clip["summary"], clip["caption_is_true"]) == ("text 5", False)


def test_a_persons_word_stands_over_late_bounds_and_the_machines_is_kept(tmp_path, videos, chat_server, speaking):
    config = {**speaking, "balance": {"best_hours": 6 / 3600}}
    curate([videos], tmp_path, **config)
    before = read(tmp_path).set_index("clip_id")
    kept, capped = (before.index[before["verdict"] == verdict][0] for verdict in ("selected", "rejected"))
    log = LogWriter(tmp_path / "decisions")
    log.append(Decision(kept, accepted=False))
    log.append(Decision(capped, accepted=True, caption="In my words."))
    curate([videos], tmp_path, **config)
    after = read(tmp_path).set_index("clip_id")
    assert after.loc[[kept, capped], "verdict"].tolist() == ["rejected", "selected"]
    assert after["machine_verdict"].tolist() == before["verdict"].tolist()
    assert after.loc[after["caption_is_edited"], "caption"].to_dict() == {capped: "In my words."}
    assert len(chat_server.questions) == 5


def test_a_gpu_is_asked_for_only_with_a_model_to_load(tmp_path, videos, speaking):
    def wants_gpu(**config):
        curate([videos], tmp_path, "--until", "assign", **config)
        return "gpu=1" in curate([videos], tmp_path, "--dry-run", **config).said

    (tmp_path / "model").mkdir()
    (tmp_path / "model/config.json").touch()
    builtin = {"caption": {"enabled": True, "builtin_model": str(tmp_path / "model")}}
    assert wants_gpu(**builtin)
    assert not wants_gpu(**builtin, score={"min_score": 100})
    assert not wants_gpu(**speaking)
