"""One page and one table for all the experiments. Everything in them is the machine's verdict, not a person's."""

import re
from pathlib import Path
from typing import Any

import pandas as pd

from reelsift.config.experiments import flattened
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
from reelsift.selection.candidates import candidates_by_gpu_pack
from reelsift.storage.layout import COMPARISON
from reelsift.storage.tables import read_table

# Whoever labels one clip cannot know that it repeats another, so a duplicate counts as passed.
PASSED = ["selected", "duplicate"]
MOST_SUGGESTIONS = 8


def write_comparison(
    all_results: list[Results], metrics: dict[str, dict[str, float]], page: Path, csv: Path, latex: Path
) -> None:
    """The configuration's own results come first. `metrics` has what `evaluation.command` gave, by experiment."""
    main = all_results[0]
    in_order = sorted(all_results, key=lambda results: _natural_order(results.experiment))
    videos = pd.Index(main.videos["video_id"])
    by_video = (own for candidates in candidates_by_gpu_pack(main.packs) for own in candidates.decisions.values())
    labels, is_sample = labels_of([decision for own in by_video for decision in own])

    selections, scores = [], []
    for results in in_order:
        clips = _clips(results, ["clip_id", *SPAN, "duration_s", "machine_verdict"])
        verdicts = clips.pop("machine_verdict")
        selections.append(clips[verdicts == "selected"])
        share = covered(on_one_axis(labels, videos), on_one_axis(clips[verdicts.isin(PASSED)], videos))
        scores.append(accuracy(labels, share >= HOLDS) if len(labels) else {})
    differing = differences(selections, videos)
    rows = [
        _row(results, main, selections[place], float(differing.overlap[place, 0]), scores[place], metrics)
        for place, results in enumerate(in_order)
    ]

    note = _note(len(labels), is_sample)
    write_comparison_csv(csv, rows, len(labels), is_sample)
    write_comparison_latex(latex, rows, note)
    labelled = main.clips.merge(
        labels[["clip_id", "is_good", "stratum", "weight"]], on="clip_id", suffixes=("_own", "")
    )
    gallery = Gallery(Thumbnails(), main)
    write_page(
        page,
        "comparison",
        rows=rows,
        headings=HEADINGS,
        metrics=metric_names(rows),
        note=note,
        is_sample=is_sample,
        wanted=main.settings.evaluation.precision,
        too_few=LEAST_LABELS if len(labelled) < LEAST_LABELS else None,
        suggestions=suggestions(labelled, main.limits, main.settings)[:MOST_SUGGESTIONS],
        pairs={"overlap": differing.overlap.round(4).tolist(), "only": differing.only.tolist()},
        most_different=1 + int(differing.overlap[1:, 0].argmin()) if len(in_order) > 1 else 0,
        examples=_examples(in_order, differing, gallery),
        **frame(main, "comparison", COMPARISON[0], gallery),
    )


def _natural_order(name: str) -> list[str]:
    return [part.zfill(12) for part in re.split(r"(?<![.\d])(\d+)", name)]


def _clips(results: Results, columns: list[str] | None = None) -> pd.DataFrame:
    """Read anew and not kept, since there may be hundreds of experiments."""
    return read_table(results.folder / "clips.parquet", columns).to_pandas()


def _row(
    results: Results,
    main: Results,
    selection: pd.DataFrame,
    overlap: float,
    scores: dict[str, Any],
    metrics: dict[str, dict[str, float]],
) -> ComparisonRow:
    base, own = (flattened(which.settings.model_dump(exclude={"experiments"})) for which in (main, results))
    stages = results.summary["stages"].values()
    return ComparisonRow(
        results.experiment,
        {key: "null" if value is None else value for key, value in own.items() if value != base.get(key)},
        len(selection),
        float(selection["duration_s"].sum()) / 3600,
        overlap,
        # A model job serves several experiments at once, so each is charged for the answers that it uses instead.
        round(sum(cost.get("cpu_s", 0) for cost in stages if "model_s" not in cost), 2),
        sum(cost.get("model_calls", 0) for cost in stages),
        round(sum(cost.get("model_s", 0) for cost in stages), 2),
        scores,
        metrics.get(results.experiment, {}),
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


def _examples(all_results: list[Results], differing: Differences, gallery: Gallery) -> list[dict[str, Any]]:
    """Each with its card, and what every experiment that has this very clip says of it."""
    examples = {
        row.clip_id: {"selected_by": row.selected_by, "held_by": row.held_by, "reasons": [""] * len(all_results)}
        for row in differing.examples.itertuples()
    }
    for place, results in enumerate(all_results if examples else ()):
        clips = _clips(results)
        clips = clips[clips["clip_id"].isin(list(examples))]
        for clip_id, reason in zip(clips["clip_id"], clips["machine_reason"], strict=True):
            examples[clip_id]["reasons"][place] = reason[:100]
        new = clips[clips["clip_id"].isin([clip_id for clip_id, known in examples.items() if "card" not in known])]
        for card in gallery.cards(new, results):
            examples[card["clip_id"]]["card"] = card
    return list(examples.values())
