import pytest
import yaml

from reelsift.config.data_juicer import convert
from reelsift.config.experiments import merged
from reelsift.config.files import read_yaml
from reelsift.errors import ReelsiftError
from tests.support.media import ffmpeg
from tests.support.runs import REPOSITORY, call, curate, read


@pytest.mark.slow
@pytest.mark.xdist_group("content")
@pytest.mark.parametrize("name", ["archive-animation", "text-to-video", "dj-sora"])
def test_a_recipe_runs(tmp_path, demo, tiny, chat_server, web, name):
    """With servers on loopback and small models in place of its own."""
    chat_server.script = chat_server.fill_in
    recipe = read_yaml(REPOSITORY / f"config/recipes/{name}.yaml")
    classifier = {"model": str(tiny["folder"] / "classifier"), "label": "nsfw"}
    small = {
        "aesthetic": tiny["aesthetic"], "nsfw": {**classifier, "frames": "min"}, "watermark": classifier,
        "audio_model": str(tiny["folder"] / "audio"), "speech_model": "openai/whisper-tiny",
    }  # fmt: skip
    embed = {"enabled": True, "model": str(tiny["folder"] / "clip")}
    own = {"review": chat_server.settings("ollama"), "embed": embed, "content": small, "archive": web.archive()}
    video = ffmpeg("-vf scale=480:-2,setpts=2*PTS -preset ultrafast", tmp_path / "v.mp4", demo["bigbuckbunny"])
    web.search(["film"])
    web.item("film", {"film.mp4": video.read_bytes()})
    curate([] if "archive" in recipe else [video], tmp_path / "out", **merged(recipe, own))
    clips = read(tmp_path / "out")
    assert clips["reason"].tolist() == [""]
    assert clips[["review_score", *recipe.get("measures", [])]].notna().all(axis=None)
    if "export" in recipe:
        assert read(tmp_path / "out/export", "manifest")["caption"].tolist() == clips["caption"].tolist() != [""]


def converted(*process):
    return convert({"process": list(process)})


def test_units_are_converted():
    config = converted(
        {"video_duration_filter": {"min_duration": 20, "max_duration": 9223372036854775807}},
        {"video_aspect_ratio_filter": {"min_ratio": "3/4", "max_ratio": "2:1"}},
        {"video_aesthetics_filter": {"min_score": 0.45}},
        {"video_motion_score_filter": {"min_score": 0.005, "relative": True}},
        {"video_watermark_filter": None},
        {"video_split_by_scene_mapper": {"detector": "AdaptiveDetector", "threshold": 3.0}},
        {"video_duration_filter": {"max_duration": 8}},
        {"video_resize_aspect_ratio_mapper": {"min_ratio": 1, "max_ratio": 1.1}},
    ).config
    assert config["videos"] == {"duration_s": {"min": 19.5}, "aspect_ratio": {"min": 0.75, "max": 2}}
    assert config["score"]["bounds"] == {
        "aesthetic": {"min": 4.5, "max": 10}, "motion_farneback": {"min": 1}, "watermark": {"max": 0.8}, "duration_s": {"max": 8.5},
    }  # fmt: skip
    assert config["split"] == {"detector": "adaptive", "threshold": 3}
    assert config["export"] == {"aspect_ratio": {"min": 1, "max": 1.1}, "fit": "stretch", "formats": ["data-juicer"]}


def test_a_bad_parameter_is_named():
    with pytest.raises(ReelsiftError, match=r"video_aspect_ratio_filter.*wide"):
        converted({"video_aspect_ratio_filter": {"min_ratio": "wide"}})


def test_the_command_names_what_it_leaves_and_its_result_runs(tmp_path, videos):
    process = [
        {"video_resolution_filter": {"min_width": 200, "colour": "blue"}},
        {"video_split_by_duration_mapper": {"split_duration": 5, "min_last_split_duration": 2}},
        "video_split_by_key_frame_mapper",
        {"text_length_filter": {"min_len": 10}},
    ]
    (tmp_path / "dj.yaml").write_text(yaml.safe_dump({"process": process, "executor_type": "ray"}))
    said = call("reelsift", "import-recipe", "dj.yaml", cwd=tmp_path)
    for note in (
        "video_resolution_filter: left out: colour",
        "video_split_by_key_frame_mapper: NOT",
        "text_length_filter: NOT",
    ):
        assert f"# {note}" in said
    curate([videos], tmp_path / "out", **convert(read_yaml(tmp_path / "dj.yaml")).config)
    assert read(tmp_path / "out", "videos")["status"].tolist() == ["ok", "ok", "filtered"]
    assert read(tmp_path / "out")["duration_s"].round().tolist() == [5, 5, 5]
