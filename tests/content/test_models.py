"""The measures with weights: real ones where the default or a small relative can be had, else of the same interface."""

import shutil
import subprocess

import pytest

from reelsift.errors import ReelsiftError
from reelsift.video.stored_clip import read_clips
from reelsift.workflow.latest import latest_results
from tests.support.media import ffmpeg
from tests.support.runs import call, config_file, curate, read, summary, unavailable

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("content")]


def test_the_workflow_ends_with_a_real_caption(tmp_path, demo):
    measures = ["faces", "subtitles", "caption"]
    config = config_file(tmp_path / "c.yaml", [demo["bigbuckbunny"]], tmp_path / "out", measures=measures)
    call("reelsift", "run", "--config", config, cwd=tmp_path)
    clip = read(tmp_path / "out").iloc[0]
    assert "rabbit" in clip["caption"] and len(clip["caption_short"]) < len(clip["caption"])
    assert summary(tmp_path / "out")["stages"]["caption"]["answer_tokens"] > 20
    assert "caption: done" not in call("reelsift", "run", "--config", config, cwd=tmp_path)


def test_tags_topics_and_similarity_follow_the_picture(tmp_path, demo, chat_server, speaking):
    chat_server.script = lambda number: chat_server.fill_in(number, caption="a man talks in a car")
    content = {"vocabulary": ["a rabbit", "a man", "a boat"], "topics": {"cartoon": "a cartoon rabbit"}}
    sources, balance = [demo["bigbuckbunny"], demo["carphone_pristine"]], {"clusters": 2}
    config = {"measures": ["tags", "text_similarity"], "content": content, "embed": {"enabled": True}}
    curate(sources, tmp_path, **speaking, **config, balance=balance)
    rabbit, man = read(tmp_path).itertuples()
    assert (rabbit.tag, man.tag) == ("a rabbit", "a man") and rabbit.cluster != man.cluster
    assert rabbit.cartoon > 3 > man.cartoon and man.text_similarity > 0.1 > rabbit.text_similarity


def test_a_real_classifier_finds_its_label(tmp_path, demo):
    own = {"model": "google/vit-base-patch16-224", "label": "hare"}
    sources = [demo["bigbuckbunny"], demo["carphone_pristine"]]
    curate(sources, tmp_path, measures=["nsfw", "watermark"], content={"nsfw": own, "watermark": own})
    rabbit, man = read(tmp_path).itertuples()
    assert rabbit.nsfw > rabbit.watermark > 0.1 and man.nsfw < 0.01


@pytest.mark.parametrize(
    ("model", "label", "message"),
    [
        ("classifier", "nswf", "did you mean 'nsfw'"),
        ("headless", "nsfw", "lacks weights"),
        ("audio", "1", "cannot load"),
    ],
)
def test_a_wrong_classifier_gives_no_score(tmp_path, demo, tiny, model, label, message):
    own = {"model": str(tiny["folder"] / model), "label": label}
    with pytest.raises(ReelsiftError, match=message):
        curate([demo["carphone_pristine"]], tmp_path, measures="nsfw", content={"nsfw": own})


def test_the_aesthetic_head_is_downloaded_checked_and_applied(tmp_path, demo, tiny, file_server):
    import torch

    from reelsift.models.embedder import Embedder

    def run(**changes):
        own = {**tiny["aesthetic"], "head": f"{file_server}/head.pth", **changes}
        curate([demo["bigbuckbunny"]], tmp_path, measures="aesthetic", content={"aesthetic": own})

    shutil.copy(tiny["folder"] / "head.pth", tmp_path)
    with pytest.raises(ReelsiftError, match="has the SHA-256"):
        run(sha256="0" * 64)
    run()
    [pack] = latest_results(tmp_path).packs
    stills = next(read_clips(pack.clips, pack.frames)).jpegs[::2]
    (vectors,) = Embedder(tiny["folder"] / "clip", 1).embed_clips([(stills, (7 / 32, 0, 25 / 32, 1))])
    expected = tiny["head"](torch.from_numpy(vectors).float()).mean().item()
    assert read(tmp_path)["aesthetic"][0] == pytest.approx(expected, abs=1e-4)


def test_speech_is_written_down_and_music_and_silence_are_not(tmp_path, demo, tiny, chat_server, speaking):
    if not shutil.which("espeak-ng"):
        unavailable("espeak-ng is not installed")
    subprocess.run(["espeak-ng", "-v", "en-us", "-s", "150", "-w", tmp_path / "v.wav", "This is the best day of my life."], check=True)  # fmt: skip
    (tmp_path / "in").mkdir()
    shutil.copy(demo["bigbuckbunny"], tmp_path / "in/a_music.mp4")
    ffmpeg("-map 0:v -map 1:a -c:v copy", tmp_path / "in/b_speech.mp4", demo["bigbuckbunny"], tmp_path / "v.wav")
    shutil.copy(demo["carphone_pristine"], tmp_path / "in/c_silent.mp4")
    content = {"speech_model": "openai/whisper-tiny", "audio_model": str(tiny["folder"] / "audio")}
    config = {**speaking, "measures": "sound_description", "content": content, "dedup": {"enabled": False}}
    curate([tmp_path / "in"], tmp_path / "out", **config)
    clips = read(tmp_path / "out")
    assert "day of my life" in clips["speech"][1] and clips["speech"][[0, 2]].tolist() == ["", ""]
    assert clips["audio_tags"].tolist() == ["Music; Speech", "Music; Speech", "Silence"]
    assert any("Words spoken" in str(question) for question in chat_server.questions)
    jobs = curate([tmp_path / "in"], tmp_path / "out", **config, score={"bounds": {"speech_words": {"min": 1}}})
    assert read(tmp_path / "out")["verdict"].tolist() == ["rejected", "selected", "rejected"]
    assert not {"sound", "caption"} & set(jobs.rules)
