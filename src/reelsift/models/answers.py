"""Keeping a model's answers as they come, and telling when its server has stopped giving any."""

import time
from collections.abc import Iterable, Mapping
from pathlib import Path

import pyarrow as pa

from reelsift.errors import ReelsiftError
from reelsift.models.request import ModelReply, NoReply, Unreadable
from reelsift.storage.journal import JournalWriter
from reelsift.storage.scans import ARROW_TYPES
from reelsift.storage.tables import printable

GIVE_UP_AFTER = 8  # Clips in a row without a reply: the fault is the server's, not theirs.


def keep_answers(
    folder: Path, identity: str, columns: Mapping[str, type], replies: Iterable[ModelReply], from_server: bool
) -> list[str]:
    """Journals each answer as it comes. Returns the cause for each clip that got no reply."""
    faults, in_a_row, started = [], 0, time.monotonic()
    with JournalWriter(folder) as journal:
        for key, answer, tokens in replies:
            if isinstance(answer, NoReply):
                print(f"no reply for {key}: {answer.reason}", flush=True)
                faults.append(answer.reason)
                in_a_row += 1
                if from_server and in_a_row >= GIVE_UP_AFTER:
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
