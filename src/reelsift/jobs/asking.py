"""What the model stages share: which clips are left to ask about, and keeping the answers."""

import time
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, repeat
from pathlib import Path
from typing import TypeVar

import pandas as pd
import pyarrow as pa

from reelsift.errors import ReelsiftError
from reelsift.jobs import candidates
from reelsift.jobs.measuring import MEASURING, steps
from reelsift.models.request import ModelReply, NoReply, Unreadable
from reelsift.planning import fingerprints
from reelsift.planning.plan import Plan
from reelsift.selection.rules import GOES_ON
from reelsift.storage.files import write_json
from reelsift.storage.journal import JournalWriter
from reelsift.storage.layout import Job
from reelsift.storage.scans import ARROW_TYPES
from reelsift.storage.tables import printable

Item = TypeVar("Item")
PROGRESS_EVERY_S = 2
GIVE_UP_AFTER = 8  # Clips in a row without a reply: the fault is the server's, not theirs.


def model_of(plan: Plan, job: Job) -> str:
    return (fingerprints.reviewer if job.stage == "review" else fingerprints.embedder)(plan.settings_of(job))


def wanted(plan: Plan, job: Job) -> pd.DataFrame:
    """The clips that any of the job's experiments lets through, one for each set of frames."""
    packs, experiments = plan.packs_of(job), plan.experiments_of(job)
    gate = candidates.ruled_clips if job.stage == "review" else candidates.reviewed_clips
    verdicts = ["verdict", "machine_verdict"]  # dedup works out both.
    gated = (gate(plan, name, packs) for name in experiments)
    tables = [clips[(clips.filter(verdicts) == GOES_ON).any(axis=1)] for clips in gated]
    if job.stage == "embed" and any(pack.reference for pack in packs):
        tables.append(candidates.measured_clips(plan, experiments[0], packs, reference=True))
    return pd.concat(tables, ignore_index=True).drop_duplicates("frames_key")


def unanswered(plan: Plan, job: Job) -> pd.DataFrame:
    clips = wanted(plan, job)
    return clips[~clips["frames_key"].isin(candidates.answers(plan, model_of(plan, job), plan.packs_of(job), []).index)]


def has_nothing_to_ask(plan: Plan, job: Job) -> bool:
    return not any(steps(plan, job, has_run=False)) if job.stage in MEASURING else unanswered(plan, job).empty


def keep_answers(
    folder: Path, identity: str, columns: Mapping[str, type], replies: Iterable[ModelReply], from_server: bool
) -> list[str]:
    """Journals each answer as it comes. Returns why each clip that got no reply did not."""
    faults, in_a_row, started = [], 0, time.monotonic()
    with JournalWriter(folder) as journal:
        for key, answer, tokens in replies:
            if isinstance(answer, NoReply):
                print(f"no reply for {key}: {answer.reason}", flush=True)
                faults.append(answer.reason)
                if (in_a_row := in_a_row + 1) >= GIVE_UP_AFTER and from_server:
                    raise ReelsiftError(f"the review server failed for {in_a_row} clips in a row: {answer.reason}")
                continue
            row = {"unreadable": answer.reason} if isinstance(answer, Unreadable) else answer
            values = {
                name: pa.array([printable(row.get(name))], ARROW_TYPES[kind])
                for name, kind in {**columns, "unreadable": str}.items()
            }
            journal.append([key], time.monotonic() - started, tokens, model=[identity], **values)
            started, in_a_row = time.monotonic(), 0
    return faults


def with_progress(plan: Plan, job: Job, items: Iterable[Item], shares: Iterable[float]) -> Iterator[Item]:
    """Now and then, notes the share of the job that is done with each item."""
    noted = time.monotonic()
    for item, share in zip(items, chain(shares, repeat(1.0)), strict=False):
        yield item
        if time.monotonic() - noted > PROGRESS_EVERY_S:
            write_json(plan.layout.output(job, "progress"), {"share": share})
            noted = time.monotonic()


def record_done(plan: Plan, job: Job, asked: int, left: int) -> None:
    write_json(plan.layout.output(job), {"asked": asked, "unanswered": left})
    plan.layout.output(job, "progress").unlink(missing_ok=True)
