import pandas as pd
import pytest

from reelsift.config.content import Balance
from reelsift.config.load import validate
from reelsift.errors import ReelsiftError
from reelsift.selection.balance import apply_balance
from reelsift.selection.bounds import check_columns


def balanced(**balance):
    clips = pd.DataFrame(
        {
            "clip_id": list("abcde"), "source": list("xxyyz"), "tag": ["cat", "dog", "cat", "dog", None],
            "final_score": [90, 80, 70, 60, 95], "duration_s": 1800.0, "verdict": [*["selected"] * 4, "rejected"], "reason": "",
        }
    )  # fmt: skip
    apply_balance(clips, Balance(**balance))
    return "".join(clips.loc[clips["verdict"] == "selected", "clip_id"])


def test_a_clip_that_one_cap_turns_away_takes_no_room_under_another():
    assert balanced(caps={"source": 1, "tag": 1}) == "ad"


def test_the_best_hours_are_counted_after_the_caps():
    assert balanced(best_hours=1) == "ab"
    assert balanced(best_hours=1, caps={"source": 1}) == "ac"


def test_an_unknown_column_is_named():
    with pytest.raises(ReelsiftError, match="did you mean 'source'"):
        check_columns(validate({"balance": {"caps": {"sources": 1}}}))
