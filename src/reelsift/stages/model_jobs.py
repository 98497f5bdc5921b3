"""What the stages that ask models share. Answers go to journals, so a job's output is only a receipt."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd

from reelsift.config.settings import Settings
from reelsift.measures.context import MeasureContext
from reelsift.measures.measure import Measure
from reelsift.models.answers import ServerWatch, keep_answers
from reelsift.models.backends import BUILTIN
from reelsift.selection.bounds import table_columns
from reelsift.selection.candidates import Candidates
from reelsift.selection.gates import Gate
from reelsift.selection.rules import NO_ANSWER
from reelsift.selection.steps import Step
from reelsift.stages.stage import Experiment, Resources, Stage, Workload
from reelsift.storage.files import fingerprint, read_cached_json, write_json
from reelsift.storage.journal import is_nothing_lost
from reelsift.storage.layout import Layout
from reelsift.storage.packs import Roster
from reelsift.video.stored_clip import clips_of

Item = TypeVar("Item")
PROGRESS_EVERY_S = 2


@dataclass(frozen=True)
class Reach:
    """Which clips a job has a model's answers for, told without looking at any clip."""

    work: str  # The fingerprint of the clips' frames and of the model.
    gates: list[Gate]  # One for each experiment.
    subjects: set[str]  # Its videos, and whatever else can bring in a clip.

    @classmethod
    def from_receipt(cls, path: Path) -> "Reach | None":
        content = (read_cached_json(path) or {}).get("reach")
        return content and cls(content["work"], [Gate(**gate) for gate in content["gates"]], set(content["subjects"]))

    def is_within(self, other: "Reach") -> bool:
        is_as_strict = all(any(gate.is_within(wider) for wider in other.gates) for gate in self.gates)
        return self.work == other.work and is_as_strict and self.subjects <= other.subjects


@dataclass(frozen=True, kw_only=True, eq=False)
class GatedStage(Stage):
    """A stage that asks a model about the clips that pass a gate. A job within an earlier one's reach is skipped."""

    gate: Callable[[Settings], Gate]
    more_subjects: Callable[[Roster], Iterable[str]] = lambda roster: ()

    def reach(self, experiments: Sequence[Experiment], rosters: Iterable[Roster]) -> Reach:
        assert self.shared_by
        reads_rows = any(table_columns(e.settings) or "measure" in e.fingerprints for e in experiments)
        subjects = {
            f"{roster.pack} {subject}"
            for roster in rosters
            for subject in (*roster.sources, *self.more_subjects(roster), *([roster.rows] if reads_rows else []))
        }
        return Reach(
            fingerprint(self.shared_by(experiments[0])), [self.gate(e.settings) for e in experiments], subjects
        )


def write_receipt(
    path: Path, candidates: Candidates, journals: Iterable[str], unanswered: int, reach: Reach | None = None
) -> None:
    """`journals` are all those that the job relied on. With `unanswered` clips, the next run does the job again."""
    content: dict[str, object] = {"unanswered": unanswered, "journals": candidates.journals.sizes(set(journals))}
    if reach:
        content["reach"] = {
            "work": reach.work,
            "gates": list(map(vars, reach.gates)),
            "subjects": sorted(reach.subjects),
        }
    write_json(path, content)
    path.with_suffix(".progress").unlink(missing_ok=True)


def is_whole_receipt(path: Path, layout: Layout) -> bool:
    receipt = read_cached_json(path)
    return receipt is not None and not receipt["unanswered"] and is_nothing_lost(layout.journals, receipt["journals"])


def count_waiting(tables: Iterable[pd.DataFrame]) -> int:
    """The clips that could not come this far, because an earlier model has not answered for them."""
    return sum(int(clips["reason"].str.startswith(f"{NO_ANSWER}:").sum()) for clips in tables)


def with_progress(receipt: Path, items: Iterable[Item], shares: Iterable[float]) -> Iterator[Item]:
    """Now and then, notes beside the receipt what share of the job is done. `shares` has that for each item."""
    noted = time.monotonic()
    for item, share in zip(items, chain(shares, repeat(1.0)), strict=False):
        yield item
        if time.monotonic() - noted > PROGRESS_EVERY_S:
            write_json(receipt.with_suffix(".progress"), {"share": share})
            noted = time.monotonic()


def evenly(count: int, start: float = 0, end: float = 1) -> Iterable[float]:
    return np.linspace(start, end, count, endpoint=False)


def take_steps(
    steps: Iterable[Step], measures: Iterable[Measure], candidates: Candidates, context: MeasureContext, receipt: Path
) -> int:
    """Takes and journals each step's measure. `measures` are all of the job's. Returns how many clips got no reply."""
    distinct = {measure.journal: measure for measure in measures}.values()
    total_seconds, unanswered = sum(measure.seconds_per_clip for measure in distinct), 0
    with context:
        for step in steps:
            measure, journals = step.measure, candidates.journals
            print(f"{measure.name}: {len(step.pending):,} to measure", flush=True)
            context.settings, context.candidates, context.pending = step.settings, step.candidates, step.pending
            context.journals, context.journal_folder = journals, journals.folder(measure.journal)
            before = sum(other.seconds_per_clip for other in distinct if other.rank < measure.rank)
            shares = evenly(
                len(step.pending), before / total_seconds, (before + measure.seconds_per_clip) / total_seconds
            )
            replies = with_progress(receipt, measure.run(context, clips_of(step.pending)), shares)
            identity, watch = _identity(measure, context), None
            if measure.chat_model:
                earlier_answers = int(candidates.answers(measure)["unreadable"].isna().sum())
                watch = ServerWatch(measure.name, earlier_answers, context.chat(measure.chat_model).answers_control)
            unanswered += keep_answers(context.journal_folder, identity, measure.columns, replies, watch)
    return unanswered


def _identity(measure: Measure, context: MeasureContext) -> str:
    if measure.chat_model:
        return context.chat(measure.chat_model).identity
    return ", ".join(weights.identity(context.path(weights)) for weights in measure.weights)


def table_memory_mb(workload: Workload) -> int:
    return 1500 + workload.clips // 200


def resources_for_measures(workload: Workload, measures: Iterable[Measure], clips: int) -> Resources:
    """For a job that takes these measures of this many clips."""
    distinct = {measure.journal: measure for measure in measures}.values()
    chats = [m.chat_model for m in distinct if m.chat_model and m.chat_model.runs_in_job]
    memory_of_models = [chat.backend.memory_mb for chat in chats] + [BUILTIN.memory_mb for m in distinct if m.weights]
    computes = any(not measure.chat_model for measure in distinct)  # Otherwise it only waits for a server.
    cluster = workload.cluster
    return Resources(
        threads=cluster.gpu_threads if memory_of_models else cluster.cpu_threads if computes else 1,
        mem_mb=table_memory_mb(workload) + max(memory_of_models, default=1000 * computes),
        minutes=20 + clips * sum(measure.seconds_per_clip for measure in distinct) / 60,
        gpu=bool(memory_of_models and clips),
        local_cores="all" if memory_of_models or computes else "one",
    )
