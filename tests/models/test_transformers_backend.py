"""`review.backend: transformers` through the whole workflow."""

import pytest

from benchmarks.gpu import weights
from reelsift.config.load import validate, variants
from reelsift.models.backends import chat_model
from tests.support.runs import call, config_file, read, summary


@pytest.mark.slow
@pytest.mark.xdist_group("content")
def test_a_run_is_reviewed_and_captioned_without_a_server_and_asks_nothing_twice(tmp_path, demo):
    weights.qwen3_vl(tmp_path / "qwen", small=True)
    review = {"backend": "transformers", "model": "./qwen", "max_answer_tokens": 8}
    config = config_file(tmp_path / "c.yaml", [demo["bigbuckbunny"]], tmp_path / "out", review=review)
    call("reelsift", "run", "--config", config, cwd=tmp_path)
    clip = read(tmp_path / "out").iloc[0]
    # Random weights give Yes no more weight than any other word.
    assert 0 <= clip["review_confidence"] < 0.1 and 0 <= clip["review_score"] <= 100
    assert clip["verdict"] == "review" and clip["reason"] == f"unsure: {clip['review_reason']}"
    # Once for the verdict and once for the reason, as three pairs of frames of 144 tokens each.
    assert 2 * 3 * 144 < summary(tmp_path / "out")["stages"]["review"]["prompt_tokens"] < 2 * 6 * 144

    settings = ["measures=[caption, style, gore]", "review.backend=none", "caption.backend=transformers"]
    changes = [word for setting in settings for word in ("--set", setting)]
    call("reelsift", "run", "--config", config, *changes, cwd=tmp_path)
    clip = read(tmp_path / "out").iloc[0]
    assert clip["caption"] and clip["caption_short"] and clip["style"] and clip["gore"] in (True, False)

    (tmp_path / "qwen/model.safetensors").unlink()
    call("reelsift", "run", "--config", config, "--set", "review.min_confidence=0", cwd=tmp_path)
    assert not read(tmp_path / "out")["reason"].fillna("")[0].startswith(("unsure", "no answer"))


def test_doctor_looks_for_the_model_and_the_gpu(tmp_path, demo):
    review = {"backend": "transformers", "model": str(tmp_path)}
    config = config_file(tmp_path / "c.yaml", [demo["bigbuckbunny"]], tmp_path / "out", review=review)
    said = call("reelsift", "doctor", "--config", config, cwd=tmp_path, succeeds=False)
    assert "holds no config.json" in said and "GPU" in said


def test_an_experiment_gets_the_default_model_and_ignores_the_server():
    config = {
        "review": {"backend": "ollama", "url": "http://127.0.0.1:1"},
        "experiments": {"own": {"review": {"backend": "transformers"}}},
    }
    review = variants(validate(config))["own"].review
    assert review.transformers_model == "Qwen/Qwen3-VL-4B-Instruct" and chat_model(review).runs_in_job
