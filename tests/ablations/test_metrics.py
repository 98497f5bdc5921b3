import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from reelsift.config.load import validate
from reelsift.reports.ablations.differences import differences
from reelsift.reports.ablations.metrics import accuracy
from reelsift.reports.ablations.suggest import suggestions
from reelsift.reports.thresholds import Limit


@pytest.mark.parametrize("seed", range(5))
def test_the_metrics_are_scikit_learns(seed):
    random = np.random.default_rng(seed)
    stratum = random.integers(3, size=200)
    weights, is_good = np.array([1, 7.5, 300])[stratum], random.random(200) < 0.6
    is_kept = is_good ^ (random.random(200) < 0.25)
    found = accuracy(pd.DataFrame({"is_good": is_good, "stratum": stratum, "weight": weights}), is_kept)
    scores = metrics.precision_recall_fscore_support(is_good, is_kept, average="binary", sample_weight=weights)[:3]
    rates = metrics.confusion_matrix(is_good, is_kept, sample_weight=weights, normalize="true")
    assert [estimate.value for estimate in found.values()] == pytest.approx([*scores, rates[1, 0], rates[0, 1]])
    assert all(0 < estimate.low < estimate.value < estimate.high < 1 for estimate in found.values())


def test_no_error_seen_is_no_certainty():
    is_good = np.arange(40) < 20
    labels = pd.DataFrame({"is_good": is_good, "stratum": is_good, "weight": np.where(is_good, 1, 50)})
    found = accuracy(labels, is_good)
    assert found["precision"].low == pytest.approx(0.883, abs=0.01)  # Jeffreys' interval for 20 of 20.
    assert found["recall"].value == 1 and found["recall"].low < 0.2  # Each dropped label stands for fifty clips.
    assert np.isnan(accuracy(labels, np.zeros(40, bool))["precision"].value)


def labelled(values, is_good):
    return pd.DataFrame({**values, "is_good": is_good}).assign(
        stratum="", weight=1.0, machine_reason="", review_accepted=True
    )


@pytest.mark.parametrize(("side", "sign", "now"), [("min", 1, None), ("max", -1, None), ("min", 1, 80)])
def test_the_threshold_that_made_the_labels_is_found(side, sign, now):
    values = np.random.default_rng(0).uniform(0, 100, 300)
    limit = Limit(("x",), "x", side, now)
    [found] = suggestions(
        labelled({"x": sign * values}, values > 40), [limit], validate({"evaluation": {"precision": 1}})
    )
    assert found.value == pytest.approx(sign * 40, abs=1) and found.held_out["f1"].value > 0.98


def test_cross_validation_exposes_a_threshold_that_fits_only_by_chance():
    random = np.random.default_rng(0)
    noise = {f"x{number}": random.random(200) for number in range(30)}
    limits = [Limit((name,), name, "min", None) for name in noise]
    found = suggestions(labelled(noise, random.random(200) < 0.5), limits, validate({}))
    assert len(found) > 5 and np.nanmean([one.held_out["precision"].value for one in found]) < 0.85


def test_overlap_is_of_footage_however_it_is_cut():
    def selection(*spans):
        rows = [(f"{video}{start}-{end}", video, start, end, (end - start) / 25) for video, start, end in spans]
        return pd.DataFrame(rows, columns=["clip_id", "video_id", "start_frame", "end_frame", "duration_s"])

    whole, halves = selection(("a", 0, 100), ("b", 0, 100)), selection(("a", 0, 50), ("a", 50, 100), ("b", 80, 150))
    found = differences([whole, halves], pd.Index(["a", "b"]))
    assert found.overlap == pytest.approx(np.array([[1, 120 / 250], [120 / 250, 1]]))
    assert found.only.tolist() == [[0, 1], [1, 0]] and set(found.examples["clip_id"]) == {"b0-100", "b80-150"}
