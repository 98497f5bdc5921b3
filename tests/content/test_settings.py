import pytest

from reelsift.config.load import validate, variants
from reelsift.errors import ReelsiftError
from reelsift.measures.prompted import chat_model_for_words
from tests.support.runs import curate

SERVER = {"review": {"backend": "ollama", "url": "http://127.0.0.1:9"}}


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"measures": "face"}, "did you mean 'faces'"),
        ({"score": {"bounds": {"faces": {"max": 0}}}}, "add it to `measures`"),
        ({"measures": "tags", "score": {"bounds": {"tags": {"max": 0}}}}, "not a numeric column"),
        ({"measures": "gore"}, "too small for questions"),
        ({"measures": "topics"}, "needs content.topics"),
        ({"caption": {"enabled": True, "language": "Chinese"}}, "too small for captions in Chinese"),
        ({"caption": {"enabled": True, "backend": "openai"}}, "needs review.url"),
        ({"caption": {"prompt": {"file": "/absent.txt"}}}, "cannot read /absent.txt"),
        ({**SERVER, "content": {"questions": {"verdict": {"prompt": "?"}}}}, "'verdict' is taken"),
        ({"measures": "faces", "content": {"topics": {"face_area": "a face"}}}, "'face_area' is taken"),
        ({"content": {"keep": {"camera_motion": ["pans"]}}}, "did you mean 'pan'"),
        ({"balance": {"caps": {"tag": 1}}}, "needs the measure tags"),
        ({"balance": {"clusters": 2}}, "needs embed.enabled"),
        ({"measures": "nsfw", "content": {"nsfw": {"model": "/absent"}}}, "nsfw needs a model.*does not exist"),
    ],
)
def test_mistakes_stop_the_run_before_any_job(tmp_path, demo, config, message):
    with pytest.raises(ReelsiftError, match=message):
        curate([demo["bigbuckbunny"]], tmp_path, "--until", "download", **config)


def test_an_experiment_without_review_keeps_the_captioner():
    config = {"review": {"backend": "ollama"}, "experiments": {"rules": {"review": {"backend": "none"}}}}
    assert chat_model_for_words(variants(validate(config))["rules"]).settings.backend == "ollama"
