import pytest

from reelsift.config.experiments import merged
from reelsift.config.files import parse_assignment, read_yaml
from reelsift.config.load import validate, variants
from reelsift.config.reference import generated_files
from reelsift.errors import ReelsiftError
from reelsift.selection.bounds import check_columns
from tests.support.runs import REPOSITORY


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"score": {"min_scor": 3}}, "score: unknown key 'min_scor'; did you mean 'min_score'"),
        ({"Sources": []}, "did you mean 'sources'"),
        ({"split": {"detector": "magic"}}, "split.detector.*'adaptive'.*not 'magic'"),
        ({"clips": {"min_seconds": 9}}, "min_seconds <= target_seconds"),
        ({"score": {"min_score": "7,5"}}, "score.min_score.*valid number.*'7,5'"),
        ({"review": "ollama"}, "review: should hold keys"),
        ({"review": {"backend": "openai"}}, "needs review.url"),
        ({"videos": {"fps": {"min": 30, "max": 20}}}, "videos.fps: min .30. is above"),
    ],
)
def test_errors_name_the_key_and_the_cause(config, message):
    with pytest.raises(ReelsiftError, match=message):
        validate(config)


@pytest.mark.parametrize("review", [{"url": "https://me:hunter2@host/v1"}, {"api_key_env": "sk-hunter2"}])
def test_a_key_in_the_configuration_is_refused_without_being_repeated(review):
    with pytest.raises(ReelsiftError, match="belongs in the environment") as caught:
        validate({"review": review})
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_people_save_them(tmp_path, encoding):
    path = tmp_path / "config.yaml"
    path.write_bytes(
        "sources: 视频\r\n\r\nreview:\r\n  backend: Ollama\r\nscore:\r\ncluster:\r\n  account: 123\r\n".encode(encoding)
    )
    settings = validate(read_yaml(path))
    assert (settings.sources, settings.review.backend, settings.cluster.account) == (["视频"], "ollama", "123")


def test_assignments_nest_and_keep_their_neighbours():
    config = merged({"score": {"min_score": 1}}, parse_assignment("score.bounds.shake={max: 2}"))
    assert config == {"score": {"min_score": 1, "bounds": {"shake": {"max": 2}}}}


def test_a_bound_on_an_unknown_column_suggests_the_near_one():
    with pytest.raises(ReelsiftError, match="did you mean 'sharpness'"):
        check_columns(validate({"score": {"bounds": {"sharpnes": {"min": 1}}}}))


@pytest.mark.parametrize(("experiments", "message"), [({"../up": {}}, "name"), ({"a": {"out": "x"}}, "sets out")])
def test_experiments_stay_within_the_run(experiments, message):
    with pytest.raises(ReelsiftError, match=message):
        variants(validate({"experiments": experiments}))


@pytest.mark.parametrize("path", sorted((REPOSITORY / "config").rglob("*.yaml")), ids=lambda path: path.name)
def test_shipped_configurations_are_valid(path):
    config = read_yaml(path)
    assert len(variants(validate(config))) >= 1 + len(config.get("experiments", {}))


def test_generated_pages_are_current():
    for path, text in generated_files().items():
        assert (REPOSITORY / path).read_text() == text, "run: python -m reelsift.config.reference"


BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("score:\n  min_score: 1\nout: x\nscore:\n  weights: {}\n", "'score' is set twice, in lines 1 and 4"),
        (BOMB, "limit of 1,000,000 values"),
        ("sources: &own [*own]", "limit of 32 levels"),
        ("sources: " + "[" * 5000 + "]" * 5000, "limit of 32 levels"),
        ("out: 2027-13-45", "cannot read"),
    ],
    ids=["twice", "aliases", "itself", "deep", "date"],
)
def test_files_that_would_lose_a_setting_or_never_end_are_refused(tmp_path, text, message):
    (tmp_path / "config.yaml").write_text(text)
    with pytest.raises(ReelsiftError, match=message):
        read_yaml(tmp_path / "config.yaml")
