"""Keeping a model's answers as they come, and nothing of what a faulty server says."""

import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import pyarrow as pa

from reelsift.errors import ReelsiftError
from reelsift.models.request import ModelReply, NoReply, Refusal, Unreadable
from reelsift.storage.journal import JournalWriter
from reelsift.storage.scans import ARROW_TYPES
from reelsift.storage.tables import printable

MANY = 8  # Fewer failures than this may well be the clips' own doing.
TOO_MANY_REFUSALS = 50  # Without a single answer, this is no content filter.
SAMPLE_SIZE = 3


class ServerWatch:
    """Tells the failures of single clips from those of the server, for which it raises an error."""

    def __init__(self, question: str, earlier_answers: int, answers_control: Callable[[], bool]) -> None:
        """`earlier_answers` counts the readable ones that these clips' journal holds already.

        `answers_control` tells whether the server answers the same question about a plain picture.
        """
        self._question, self._earlier_answers, self._answers_control = question, earlier_answers, answers_control
        self._answers = 0
        self._failures: list[Unreadable | NoReply] = []
        self._in_a_row = 0

    def note(self, reply: ModelReply) -> None:
        if not isinstance(reply.answer, Unreadable | NoReply):
            self._answers += 1
            self._in_a_row = 0
            return
        self._failures.append(reply.answer)
        self._in_a_row += 1
        if self._in_a_row % MANY == 0:
            is_silent = not self._all_answers and all(isinstance(failure, NoReply) for failure in self._failures)
            if is_silent or not self._answers_control():
                raise self._error(f"failed for {self._in_a_row} clips in a row")

    def finish(self) -> None:
        """To be called after the last reply."""
        refusals = [failure for failure in self._failures if isinstance(failure, Refusal)]
        to_store = [failure for failure in self._failures if isinstance(failure, Unreadable)]
        unreadable = len(to_store) - len(refusals)
        # Earlier answers count, or the hard clips that are left after them would fail every later job.
        if unreadable >= MANY and unreadable > self._all_answers:
            raise self._error(f"gave mostly unreadable answers ({unreadable} of {unreadable + self._all_answers})")
        if self._failures and not self._all_answers:
            if len(refusals) >= TOO_MANY_REFUSALS or not self._answers_control():
                raise self._error(f"gave {self._question} for no clip")
        elif to_store and (self._in_a_row or len(to_store) > self._answers) and not self._answers_control():
            raise self._error(f"failed for {len(self._failures)} clips, and for a plain picture too")

    @property
    def _all_answers(self) -> int:
        return self._earlier_answers + self._answers

    def _error(self, what_it_did: str) -> ReelsiftError:
        latest_reasons = list(dict.fromkeys(failure.reason for failure in reversed(self._failures)))
        return ReelsiftError(
            f"the server {what_it_did}. None of these failures is stored; mend the server or the settings, "
            f"and run again. A sample: {' | '.join(latest_reasons[:SAMPLE_SIZE])}"
        )


def keep_answers(
    folder: Path,
    identity: str,
    columns: Mapping[str, type],
    replies: Iterable[ModelReply],
    watch: ServerWatch | None,
    reason_column: str = "unreadable",
) -> int:
    """Journals each answer as it comes. Returns how many clips got no reply.

    Unreadable answers and refusals wait until the end, when `watch` has found that the server is not at fault.
    """
    waiting: list[tuple[ModelReply, float]] = []
    without_reply, started = 0, time.monotonic()

    def append(reply: ModelReply, seconds: float) -> None:
        assert not isinstance(reply.answer, NoReply)
        row = reply.answer
        if isinstance(row, Unreadable):
            row = {"unreadable": row.reason, reason_column: row.reason}
        values = {
            name: pa.array([printable(row.get(name))], ARROW_TYPES[kind])
            for name, kind in {**columns, "unreadable": str}.items()
        }
        journal.append([reply.key], seconds, reply.tokens, model=[identity], **values)

    with JournalWriter(folder) as journal:
        for reply in replies:
            seconds = time.monotonic() - started
            if isinstance(reply.answer, NoReply):
                print(f"no reply for {reply.key}: {reply.answer.reason}", flush=True)
                without_reply += 1
            elif watch and isinstance(reply.answer, Unreadable):
                waiting.append((reply, seconds))
            else:
                append(reply, seconds)
            if watch:
                watch.note(reply)
            started = time.monotonic()
        if watch:
            watch.finish()
        for reply, seconds in waiting:
            append(reply, seconds)
    return without_reply
