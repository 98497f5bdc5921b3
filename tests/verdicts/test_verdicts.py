import numpy as np
import pandas as pd
import pytest

from reelsift.config.load import validate
from reelsift.selection.review import apply_review
from reelsift.selection.rules import apply_rules, cap_reviews

PERFECT = {"brightness": 120, "sharpness": 2000, "frame_difference": 5, "contrast": 60, "duration_s": 6, "shake": 0}


def clips(count=1, **columns):
    keys = [f"key{n}" for n in range(count)]
    return pd.DataFrame({**PERFECT, "video_id": "v", "start_s": np.arange(count) * 6.0, "frames_key": keys, **columns})


@pytest.mark.parametrize(
    ("flaw", "score"),
    [
        ({}, 100),
        ({"brightness": 0}, 75),
        ({"sharpness": 0}, 75),
        ({"frame_difference": 0}, 80),
        ({"contrast": 0}, 85),
        ({"duration_s": 15}, 85),
    ],
)
def test_each_part_carries_its_weight(flaw, score):
    assert apply_rules(clips(**flaw), validate({}))["rule_score"][0] == score


def test_weights_are_settings():
    settings = validate({"score": {"weights": {"length": 85}}})
    assert apply_rules(clips(duration_s=15), settings)["rule_score"][0] == 50


def test_any_numeric_column_can_be_bounded():
    settings = validate({"score": {"bounds": {"start_s": {"min": 6, "max": 6}}}})
    assert apply_rules(clips(3), settings)["reason"].tolist() == [
        "out of bounds: start_s 0.0 is below 6", "", "out of bounds: start_s 12.0 is above 6"
    ]  # fmt: skip


def test_the_cap_on_candidates_spreads_them_over_the_video():
    judged = apply_rules(clips(9, duration_s=[3, 6, 4, 6, 3, 3, 3, 3, 5]), validate({"caps": {"candidates": 3}}))
    assert judged.index[judged["verdict"] == "selected"].tolist() == [1, 3, 8]


def test_the_cap_on_reviews_keeps_each_videos_best():
    table = clips(4, video_id=["a", "a", "a", "b"], contrast=[20, 60, 30, 20])
    capped = validate({"caps": {"reviews": 1}})
    assert cap_reviews(apply_rules(table, capped), capped)["verdict"].tolist() == ["rejected", "selected"] * 2


@pytest.mark.parametrize(
    ("answer", "review", "verdict", "reason"),
    [
        ((True, 0.65, 70), {}, "selected", ""),
        ((True, 0.64, 90), {}, "review", "unsure"),
        ((False, 0.3, 10), {}, "review", "unsure"),
        ((True, 0.9, 69), {}, "review", "contradictory answer"),
        ((False, 0.9, 70), {}, "review", "contradictory answer"),
        ((False, 0.9, 20), {}, "rejected", "turned down in review"),
        ((True, 0.9, 80), {"min_score": 90}, "rejected", "low review score"),
        ((True, 0, 0), {"min_score": 0, "min_confidence": 0}, "selected", ""),
        ((None, None, None), {}, "review", "unreadable answer"),
    ],
)
def test_from_answer_to_verdict(answer, review, verdict, reason):
    settings = validate({"review": review})
    columns = ["review_accepted", "review_confidence", "review_score", "review_reason"]
    answers = pd.DataFrame([(*answer, "why")], index=["key0"], columns=columns)
    answered, unanswered = apply_review(apply_rules(clips(2), settings), answers, settings).itertuples()
    assert (answered.verdict, answered.reason.partition(":")[0]) == (verdict, reason)
    assert (unanswered.verdict, unanswered.reason.partition(":")[0]) == ("review", "no answer")
