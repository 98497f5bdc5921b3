"""One page and one table for all the experiments. Everything in them is the machine's verdict, not a person's."""

import re
from typing import Any

import pandas as pd

from reelsift.config.experiments import flattened
from reelsift.config.load import MAIN
from reelsift.jobs.decided import current_decisions
from reelsift.planning.plan import Plan
from reelsift.reports.ablations.differences import Differences, differences
from reelsift.reports.ablations.footage import HOLDS, SPAN, covered, on_one_axis
from reelsift.reports.ablations.metrics import accuracy, labels_of
from reelsift.reports.ablations.suggest import LEAST_LABELS, suggestions
from reelsift.reports.ablations.table import (
    HEADINGS,
    ComparisonRow,
    metric_names,
    write_comparison_csv,
    write_comparison_latex,
)
from reelsift.reports.render import write_page
from reelsift.reports.results import Results
from reelsift.reports.thumbnails import Gallery, Thumbnails
from reelsift.reports.write import frame
from reelsift.storage.files import read_json
from reelsift.storage.layout import COMPARISON
from reelsift.storage.tables import read_table

# Whoever labels one clip cannot know that it repeats another, so a duplicate counts as passed.
PASSED = ["selected", "duplicate"]
MOST_SUGGESTIONS = 8


def write_comparison(plan: Plan) -> None:
    names = sorted(plan.variants, key=lambda name: [p.zfill(12) for p in re.split(r"(?<![.\d])(\d+)", name)])
    main = Results(plan, MAIN, plan.layout.out)
    videos = pd.Index(main.videos["video_id"])
    labels, is_sample = labels_of([d for own in current_decisions(plan, MAIN, plan.packs).values() for d in own])

    selections, scores = [], []
    for name in names:
        clips = _clips(plan, name, ["clip_id", *SPAN, "duration_s", "machine_verdict"])
        verdicts = clips.pop("machine_verdict")
        selections.append(clips[verdicts == "selected"])
        share = covered(on_one_axis(labels, videos), on_one_axis(clips[verdicts.isin(PASSED)], videos))
        scores.append(accuracy(labels, share >= HOLDS) if len(labels) else {})
    differing = differences(selections, videos)
    rows = [
        _row(plan, name, selections[place], float(differing.overlap[place, 0]), scores[place])
        for place, name in enumerate(names)
    ]

    page, csv, latex = (plan.layout.out / path for path in COMPARISON)
    note = _note(len(labels), is_sample)
    write_comparison_csv(csv, rows, len(labels), is_sample)
    write_comparison_latex(latex, rows, note)
    labelled = main.clips.merge(
        labels[["clip_id", "is_good", "stratum", "weight"]], on="clip_id", suffixes=("_own", "")
    )
    gallery = Gallery(Thumbnails(plan), MAIN)
    write_page(
        page,
        "comparison",
        rows=rows,
        headings=HEADINGS,
        metrics=metric_names(rows),
        note=note,
        is_sample=is_sample,
        wanted=plan.settings.evaluation.precision,
        too_few=LEAST_LABELS if len(labelled) < LEAST_LABELS else None,
        suggestions=suggestions(labelled, main.limits, plan.settings)[:MOST_SUGGESTIONS],
        pairs={"overlap": differing.overlap.round(4).tolist(), "only": differing.only.tolist()},
        most_different=1 + int(differing.overlap[1:, 0].argmin()) if len(names) > 1 else 0,
        examples=_examples(plan, names, differing, gallery),
        **frame(main, "comparison", COMPARISON[0], gallery),
    )


def _clips(plan: Plan, experiment: str, columns: list[str] | None = None) -> pd.DataFrame:
    return read_table(plan.layout.results(experiment) / "clips.parquet", columns).to_pandas()


def _row(plan: Plan, name: str, selection: pd.DataFrame, overlap: float, scores: dict[str, Any]) -> ComparisonRow:
    base, own = (flattened(plan.variants[which].model_dump(exclude={"experiments"})) for which in (MAIN, name))
    stages = read_json(plan.layout.results(name) / "summary.json")["stages"].values()
    evaluated = [read_json(plan.layout.output(job))["metrics"] for job in plan.jobs("evaluate", [name])]
    return ComparisonRow(
        name,
        {key: "null" if value is None else value for key, value in own.items() if value != base.get(key)},
        len(selection),
        float(selection["duration_s"].sum()) / 3600,
        overlap,
        # A model job serves several experiments at once, so each is charged for the answers that it uses instead.
        round(sum(cost.get("cpu_s", 0) for cost in stages if "model_s" not in cost), 2),
        sum(cost.get("model_calls", 0) for cost in stages),
        round(sum(cost.get("model_s", 0) for cost in stages), 2),
        scores,
        evaluated[0] if evaluated else {},
    )


def _note(labels: int, is_sample: bool) -> str:
    if not labels:
        return "There are no labels yet."
    if is_sample:
        return f"Against {labels:,} labels of a stratified random sample, weighted to all clips, with 95% intervals."
    return (
        f"Against {labels:,} labels that are not a random sample across all verdicts: "
        "the figures and their 95% intervals hold for clips like these, not for the data set."
    )


def _examples(plan: Plan, names: list[str], differing: Differences, gallery: Gallery) -> list[dict[str, Any]]:
    """Each with its card, and what every experiment that has this very clip says of it."""
    examples = {
        row.clip_id: {"selected_by": row.selected_by, "held_by": row.held_by, "reasons": [""] * len(names)}
        for row in differing.examples.itertuples()
    }
    for place, name in enumerate(names if examples else ()):
        clips = _clips(plan, name)
        clips = clips[clips["clip_id"].isin(list(examples))]
        for clip_id, reason in zip(clips["clip_id"], clips["machine_reason"], strict=True):
            examples[clip_id]["reasons"][place] = reason[:100]
        new = clips[clips["clip_id"].isin([clip_id for clip_id, known in examples.items() if "card" not in known])]
        for card in gallery.cards(new, name):
            examples[card["clip_id"]]["card"] = card
    return list(examples.values())
