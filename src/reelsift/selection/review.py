"""The verdict that follows from a reviewer's answer."""

import pandas as pd

from reelsift.config.settings import Settings
from reelsift.models.question import PASS_MARK
from reelsift.models.request import REFUSED
from reelsift.selection.bounds import REVIEW_COLUMNS
from reelsift.selection.rules import GOES_ON, NO_ANSWER, apply_bounds, decide

ANSWER_TYPES = {
    "review_accepted": "boolean", "review_confidence": "float64", "review_score": "float64", "review_reason": "str"
}  # fmt: skip


def apply_review(clips: pd.DataFrame, answers: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    """`answers` is indexed by `frames_key`. An unreadable answer or a refusal has a reason and nothing else."""
    # Only the clips that this experiment would have asked about, so that other runs leave no trace in its tables.
    found = answers.reindex(clips["frames_key"].where(clips["verdict"] == GOES_ON)).set_axis(clips.index)
    clips = clips.join(found.reindex(columns=list(ANSWER_TYPES)).astype(ANSWER_TYPES))
    score, review = clips["review_score"], settings.review
    clips["final_score"] = ((clips["rule_score"] + score.fillna(clips["rule_score"])) / 2).round(2)
    if review.backend != "none":
        accepted, explanation = clips["review_accepted"].fillna(False).astype(bool), clips["review_reason"]
        decide(clips, explanation.isna(), "review", f"{NO_ANSWER}: the next run asks again")
        decide(clips, score.isna() & explanation.str.startswith(REFUSED), "review", explanation)
        decide(clips, score.isna(), "review", "unreadable answer: " + explanation)
        decide(clips, clips["review_confidence"] < review.min_confidence, "review", "unsure: " + explanation)
        at_odds = (accepted & (score < min(PASS_MARK, review.min_score))) | (~accepted & (score >= PASS_MARK))
        decide(clips, at_odds, "review", "contradictory answer: " + explanation)
        decide(clips, ~accepted, "rejected", "turned down in review: " + explanation)
        decide(clips, score < review.min_score, "rejected", f"low review score: below {review.min_score:g}")
    apply_bounds(clips, settings, [column for column in settings.score.bounds if column in REVIEW_COLUMNS])
    return clips
