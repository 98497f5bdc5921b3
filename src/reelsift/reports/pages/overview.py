"""The funnel, the reasons, the cost and the provenance."""

from typing import Any

import pandas as pd

from reelsift.config.files import as_yaml
from reelsift.reports.pages.charts import has_cause
from reelsift.reports.results import Results
from reelsift.reports.thresholds import endorsed, over_cap, within
from reelsift.reports.thumbnails import Gallery
from reelsift.selection.rules import causes

MOST_REASONS, EXAMPLES = 15, 3


def content(results: Results, gallery: Gallery) -> dict[str, Any]:
    summary, clips, videos = results.summary, results.clips, results.videos
    reasons = [
        (cause, count, gallery.cards(results.first(has_cause(clips["reason"], cause), EXAMPLES)))
        for cause, count in list(summary["reasons"].items())[:MOST_REASONS]
    ]
    provenance = summary["provenance"]
    return {
        "funnel": funnel(results),
        "reasons": reasons,
        "other_reasons": sum(list(summary["reasons"].values())[MOST_REASONS:]),
        "failures": list(causes(videos.loc[videos["status"] == "failed", "reason"]).items())[:MOST_REASONS],
        "stages": {name: cost for name, cost in summary["stages"].items() if cost["jobs"] or cost.get("model_calls")},
        "projection": summary.get("projection"),
        "provenance": provenance,
        "configuration": as_yaml(provenance["configuration"]),
        "experiments": [] if results.experiment else list(results.settings.experiments),
    }


def funnel(results: Results) -> list[tuple[str, int, int | None, float | None]]:
    """Each step's videos, clips and seconds."""
    clips, counts = results.clips, results.summary["counts"]
    ruled = within(clips, (limit for limit in results.limits if not limit.follows_review))
    ruled &= ~over_cap(clips, "candidates") & ~over_cap(clips, "reviews")
    steps = {"Cut into candidates": pd.Series(True, clips.index), "Passed the rules": ruled}
    if results.settings.review.backend != "none":
        steps["Passed review"] = ruled & endorsed(clips, results.settings) & within(clips, results.limits)
    if clips["human_verdict"].notna().any():
        steps["Selected by the machine"] = clips["machine_verdict"] == "selected"
    steps["Selected"] = clips["verdict"] == "selected"
    return [
        ("Listed", counts["videos"], None, None),
        ("Read", counts["videos_ok"], None, counts["video_hours"] * 3600),
        *(
            (name, clips["video_id"][which].nunique(), int(which.sum()), float(clips["duration_s"][which].sum()))
            for name, which in steps.items()
        ),
    ]
