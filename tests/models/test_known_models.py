"""Which models share their answers."""

import pytest

from reelsift.config.load import validate, variants
from reelsift.config.settings import Review
from reelsift.errors import ReelsiftError
from reelsift.models.backends import ChatModel
from reelsift.models.known_models import KnownModels, confirm_model
from reelsift.storage.files import write_json
from reelsift.storage.layout import Layout
from reelsift.workflow.model_names import name_models


def planned_name(out, review):
    """The name in journals that a run with these settings gives its model."""
    layout = Layout(out)
    named = name_models(variants(validate({"review": review})), layout)
    named.known.save(layout.known_models)
    return named.names[""][review["backend"]]


def started_by(command, **more):
    words = command.split() if isinstance(command, str) else command
    return {"backend": "openai", "model": "vlm", "server_command": [*words, "--port={port}"], **more}


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("/a/vllm serve org/small", "/b/vllm serve org/small --max-model-len=9000 -tp 2 --enforce-eager", True),
        ("llama-server -m small.gguf", "llama-server -ngl -1 -m small.gguf -c 9000", True),
        ("llama-server -m small.gguf", "llama-server -m large.gguf", False),
        ("llama-server -hf org/small", "llama-server -hf org/large", False),
        ("vllm serve org/small", "vllm serve org/small --quantization fp8", False),
        (["sh", "-c", "serve small"], ["sh", "-c", "serve large"], False),
        ("/a/serve-small.sh", "/a/serve-large.sh", False),
    ],
)
def test_which_commands_start_the_same_model(tmp_path, one, other, is_same):
    assert planned_name(tmp_path, started_by(one)) == "vlm"
    assert (planned_name(tmp_path, started_by(other)) == "vlm") == is_same


def test_a_local_folder_is_known_by_its_weights(tmp_path):
    def name_of(folder):
        return planned_name(tmp_path, started_by("vllm serve {model_path}", model=str(folder)))

    (folder := tmp_path / "model").mkdir()
    (folder / "model.safetensors").write_text("first")
    first = name_of(folder)
    folder = folder.rename(tmp_path / "moved")
    assert name_of(folder) == first
    (folder / "model.safetensors").write_text("other")
    second = name_of(folder)
    (folder / "model.safetensors").unlink()
    assert name_of(folder) == second != first


def test_a_label_tells_models_apart(tmp_path, chat_server):
    assert planned_name(tmp_path, chat_server.settings()) != planned_name(
        tmp_path, chat_server.settings(model_label="b")
    )


def test_a_job_stops_if_its_model_changed_after_the_plan_was_made(tmp_path, chat_server):
    review, record = chat_server.settings("ollama"), Layout(tmp_path).known_models
    model = ChatModel(Review(**review).with_journal_names({"ollama": planned_name(tmp_path, review)}))
    confirm_model(model, "", record)
    chat_server.digest = "pulled anew"
    with pytest.raises(ReelsiftError, match="run again"):
        confirm_model(model, "", record)
    chat_server.digest = None  # A login node may not see the server.
    assert planned_name(tmp_path, review) == KnownModels.load(record).models[-1].name != "scripted"


def released_summary(out, review, digest=""):
    configuration = validate({"review": review}).model_dump()
    write_json(out / "summary.json", {"provenance": {"configuration": configuration, "models": {"review": [digest]}}})


def test_released_answers_stay_with_the_digest_that_gave_them(tmp_path, chat_server):
    released_summary(tmp_path, review := chat_server.settings("ollama"), "a" * 64)
    assert planned_name(tmp_path, review) != "scripted"
    chat_server.digest = "a" * 64
    assert planned_name(tmp_path, review) == "scripted"


def test_released_answers_follow_a_model_file_that_has_moved(tmp_path):
    (weights := tmp_path / "small.gguf").write_text("small")
    released_summary(tmp_path, started_by("llama-server -m {model_path}", model="/gone/small.gguf"))
    assert planned_name(tmp_path, started_by("llama-server -m {model_path}", model=str(weights))) == "/gone/small.gguf"
