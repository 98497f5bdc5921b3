"""The reviewer's reasons beside the frames that it saw."""

from typing import Any

from reelsift.reports.pages.charts import commonest, histogram
from reelsift.reports.results import Results
from reelsift.reports.thresholds import endorsed, within
from reelsift.reports.thumbnails import Gallery

EXAMPLES = 16


def content(results: Results, gallery: Gallery) -> dict[str, Any]:
    clips = results.clips
    asked, unsure = clips["review_reason"].notna(), clips["machine_verdict"] == "review"
    passed = asked & endorsed(clips, results.settings) & within(clips, results.limits)
    groups = {
        "Left to a person": unsure,
        "Turned down": asked & ~passed & ~unsure,
        "Passed": passed,
        "Decided by a person": clips["human_verdict"].notna(),
    }
    return {
        "backend": results.settings.review.backend,
        "models": results.summary["provenance"]["models"].get("review", []),
        "asked": int(asked.sum()),
        "groups": [
            (name, int(which.sum()), gallery.cards(results.first(which, EXAMPLES))) for name, which in groups.items()
        ],
        "said": commonest(clips["review_reason"]),
        "scores": histogram(clips["review_score"]),
        "confidences": histogram(clips["review_confidence"]),
    }
