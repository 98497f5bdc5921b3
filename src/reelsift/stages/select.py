"""select: an experiment's final tables."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

import pandas as pd

from reelsift.selection.decisions.decision import Decision
from reelsift.selection.decisions.safekeeping import rescue_filled_in_sheet
from reelsift.selection.final import Removed, final_outcome
from reelsift.selection.spreadsheets import failed_videos, review_required, selected_clips
from reelsift.selection.summary import Totals, summarise
from reelsift.selection.tables import CLIP_COLUMNS, final_tables, unmatched_decisions
from reelsift.stages import assign_captions, dedup
from reelsift.stages.stage import Experiment, Resources, Scope, Stage
from reelsift.storage.files import write_json
from reelsift.storage.packs import PackFiles
from reelsift.storage.sheets import write_csv
from reelsift.storage.tables import read_table, write_frame

STAGE = Stage(
    name="select",
    version=2,
    scope=Scope.EXPERIMENT,
    follows=(dedup.STAGE, assign_captions.STAGE),
    depends_on=lambda settings: settings.balance.model_dump(),
    columns=CLIP_COLUMNS,
    resources=lambda workload: Resources(mem_mb=2000 + workload.clips // 300, minutes=10 + workload.clips / 2e5),
)


@dataclass(frozen=True, kw_only=True)
class TableFiles:
    videos: Path
    shots: Path
    clips: Path
    selected_clips: Path
    review_required: Path
    failed_videos: Path
    unmatched_decisions: Path
    summary: Path

    @classmethod
    def named(cls, paths: Mapping[str, str | Path]) -> Self:
        return cls(**{field.name: Path(paths[field.name]) for field in fields(cls)})


@dataclass(frozen=True, kw_only=True)
class RunFacts:
    """What the tables report that no stage's output holds."""

    totals: Totals
    cost_files: Mapping[str, list[Path]]  # By stage.
    decisions_on_other_videos: list[Decision]
    is_complete: bool = True  # False for the results so far.


def run(
    packs: list[PackFiles],
    removals_file: Path,
    experiment: Experiment,
    facts: RunFacts,
    stamp: str,
    *,
    files: TableFiles,
    stamp_file: Path,
) -> None:
    """`stamp` stands for all that the tables are made with."""
    selection = write_tables(packs, read_table(removals_file).to_pandas(), experiment, facts, files=files)
    write_json(stamp_file, {"settings": stamp, "selection": selection})


def write_tables(
    packs: list[PackFiles], removals: pd.DataFrame, experiment: Experiment, facts: RunFacts, *, files: TableFiles
) -> str:
    """Returns the digest of the selection, by which an export is known to match it."""
    settings = experiment.settings
    removed = Removed.among(removals, experiment.fingerprints["dedup"])
    outcome = final_outcome(packs, settings, removed, facts.is_complete)
    tables = final_tables(outcome, packs, settings)
    summary = summarise(tables, packs, settings, facts.totals, facts.cost_files)
    unmatched = unmatched_decisions(outcome, packs, facts.decisions_on_other_videos)
    summary["counts"]["unmatched_decisions"] = len(unmatched)

    write_frame(files.videos, tables.videos)
    write_frame(files.shots, tables.shots)
    write_frame(files.clips, tables.clips[tables.clip_columns])
    write_csv(files.selected_clips, selected_clips(tables.clips, tables.extra_columns))
    write_csv(files.failed_videos, failed_videos(tables.videos))
    write_csv(files.unmatched_decisions, unmatched)
    to_review = review_required(tables.clips, tables.extra_columns)
    # Someone may have been filling it in while the run went on.
    rescue_filled_in_sheet(files.review_required, packs[0].layout.decisions, settings.tables.encoding)
    write_csv(files.review_required, to_review)
    write_json(files.summary, summary, indent=2)

    selected = tables.clips.loc[tables.clips["verdict"] == "selected", ["clip_id", "caption"]]
    return f"{pd.util.hash_pandas_object(selected, index=False).sum():016x}"
