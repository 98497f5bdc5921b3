import shlex
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn import metrics

from reelsift.config.files import read_yaml
from reelsift.config.load import validate, variants
from reelsift.errors import ReelsiftError
from reelsift.review_ui.session import ReviewSession
from reelsift.stages.evaluate import read_metrics
from reelsift.workflow.latest import latest_results
from tests.support.runs import REPOSITORY, assert_same_results, call, config_file, curate, written

EVALUATE = """
import json, sys
results, name, metrics = sys.argv[1:]
open("calls", "a").write(name + "\\n")
rows = len(open(results + "/selected_clips.csv").readlines()) - 1
json.dump({"train": {"rows": rows}, "=a_b & <img id=injected>": 0.5, "note": "text"}, open(metrics, "w"))
"""


def test_a_grid_expands_into_named_experiments():
    grid = {"score.min_score": [40, 62.5], "review": {"backend": ["none", "ollama"]}}
    settings = validate({"experiments": {"g": {"grid": grid, "score.reject.dark": None}, 7: None}})
    found = variants(settings)
    assert list(found) == ["", "g-none-40", "g-none-62.5", "g-ollama-40", "g-ollama-62.5", "7"]
    last = found["g-ollama-62.5"]
    assert (last.review.backend, last.score.min_score, last.score.reject.dark) == ("ollama", 62.5, None)
    assert validate(settings.model_dump()) == settings


@pytest.mark.parametrize(
    ("experiments", "message"),
    [
        ({"g": {"grid": {"score.min_score": 40}}}, "a list for each key"),
        ({"g": {"grid": {"score.min_scor": [40]}}}, "'g-40'.*did you mean 'min_score'"),
        ({"g": {"grid": {key: list(range(99)) for key in "abcdef"}}}, "limit of 200"),
        ({"g-1": {}, "g": {"grid": {"caps.selected": [1]}}}, "two experiments are named 'g-1'"),
        ({"g": "strict"}, "must hold settings"),
    ],
)
def test_mistakes_in_experiments(experiments, message):
    with pytest.raises(ReelsiftError, match=message):
        variants(validate({"experiments": experiments}))


@pytest.mark.parametrize(("text", "message"), [(None, "wrote no"), ("loss: 1", "not JSON"), ('{"a": NaN}', "not 0")])
def test_mistakes_in_a_commands_metrics(tmp_path, text, message):
    if text:
        (tmp_path / "m.json").write_text(text)
    with pytest.raises(ReelsiftError, match=message):
        read_metrics(tmp_path / "m.json")


@pytest.mark.slow
def test_experiments_are_scored_by_the_machines_verdicts_against_weighted_labels(run, page):
    session, before, labels = ReviewSession(latest_results(run.out)), run.clips(), {}
    session.judge(run.having("selected")[0], False, blind=False)  # Not of the test set, unless judged again there.
    for clip_id in session.queue(blind=True)[0][:-3]:
        labels[clip_id] = bool(before.at[clip_id, "rule_score"] > before["rule_score"].median())
        session.judge(clip_id, labels[clip_id], blind=True)
    experiments = read_yaml(REPOSITORY / "config/recipes/ablation.yaml")["experiments"]
    run.again(pages=True, experiments=experiments, evaluation={"precision": 1})

    table = pd.read_csv(run.out / "comparison.csv", index_col="experiment")
    strata = before.loc[list(labels), "verdict"]
    weights = strata.map(before["verdict"].value_counts() / strata.value_counts())
    assert table["labels_are_random_sample"].all() and table["f1"].nunique() > 2
    for name in "rules-only", "model-only", "both", "min-score-80":
        verdicts = run.clips(name)["machine_verdict"]
        is_kept = verdicts[list(labels)].isin(["selected", "duplicate"])
        scores = metrics.precision_recall_fscore_support(list(labels.values()), is_kept, average="binary", sample_weight=weights)  # fmt: skip
        assert list(table.loc[name, ["precision", "recall", "f1"]]) == pytest.approx(scores[:3])
        assert table.at[name, "clips"] == (verdicts == "selected").sum()
    assert table.at["rules-only", "model_calls"] == 0 < table.at["both", "model_calls"] < table.at["model-only", "model_calls"]  # fmt: skip

    page.goto((run.out / "reports/comparison.html").as_uri())
    assert "score.min_score" in page.inner_text("#suggestions")
    page.select_option("#left", "rules-only")
    page.select_option("#right", "both")
    loose, both = (run.clips(name)["machine_verdict"] == "selected" for name in ("rules-only", "both"))
    shown = page.locator("#sides > div").first.locator(".thumb").evaluate_all("all => all.map(one => one.title)")
    assert f"Only in rules-only: {np.sum(loose & ~both)} clips" in page.inner_text("#sides")
    assert shown and set(shown) <= set(loose.index[loose & ~both])


@pytest.mark.slow
def test_a_sweep_over_a_finished_run_repeats_nothing(run, tmp_path):
    decoded, asked = written(run.out, "split", "score"), len(run.server.questions)
    sweep = {"experiments": {"s": {"grid": {"score.min_score": list(range(61, 81, 2))}}}}
    config = config_file(tmp_path / "c.yaml", [run.videos], run.out, **run.config(**sweep))
    for more in [], ["--set", "score.reject.dark=60"]:
        said = call("reelsift", "run", "--config", config, *more, "--", "--rerun-incomplete", cwd=tmp_path)
        assert "rule compare" in said and said.count("rule dedup:") == 1 and "rule review" not in said
    assert written(run.out, "split", "score") == decoded and len(run.server.questions) == asked
    assert pd.read_csv(run.out / "comparison.csv")["clips"].nunique() >= 3
    alone = run.copied_to(tmp_path / "alone")
    alone.again(score={"min_score": 75, "reject": {"dark": 60}})
    assert_same_results(alone.out, run.out / "experiments/s-75")


@pytest.mark.slow
def test_a_command_joins_the_table_and_the_saved_configuration_repeats_the_run(tmp_path, videos, page, run):
    (tmp_path / "my eval.py").write_text(EVALUATE)
    command = shlex.join([sys.executable, "my eval.py", "{results}", "{name}", "{metrics}"])
    experiments = {"few_clips": {"caps": {"selected": 1}, "evaluation": {"command": command}}}
    run.out = out = tmp_path / "first"
    curate([videos], out)
    run.decide(run.having("selected")[0], False, caption="mine")
    config = config_file(tmp_path / "c.yaml", [videos], out, experiments=experiments)
    call("reelsift", "run", "--config", config, "--cores", 2, cwd=tmp_path)
    call("reelsift", "run", "--config", config, "--", "--forcerun", "select", cwd=tmp_path)
    assert (tmp_path / "calls").read_text() == "few_clips\n"

    table = pd.read_csv(out / "comparison.csv", index_col="experiment")
    assert table["metric.train.rows"].dropna().to_dict() == {"few_clips": len(run.clips("few_clips").query("verdict == 'selected'"))}  # fmt: skip
    latex = (out / "comparison.tex").read_text()
    assert r"few\_clips" in latex and r"=a\_b \& \textless{}img" in latex
    page.goto((out / "reports/comparison.html").as_uri())
    assert "<img id=injected>" in page.inner_text("#table") and "not a random sample" in page.inner_text("main")

    call("reelsift", "run", "--config", config, "--", "--report", tmp_path / "report.zip", cwd=tmp_path)
    included = [name.rpartition("/")[2] for name in zipfile.ZipFile(tmp_path / "report.zip").namelist()]
    assert included.count("score.html") == 2 and "comparison.html" in included

    (elsewhere := tmp_path / "elsewhere").mkdir()
    assert "out" not in yaml.safe_load((out / "resolved_config.yaml").read_text())
    call("reelsift", "run", "--config", out / "resolved_config.yaml", "--set", "packs.cpu_videos=2", "--cores", 1, cwd=elsewhere)  # fmt: skip
    for folder in "", "experiments/few_clips":
        assert_same_results(out / folder, elsewhere / "results" / folder)
