"""The dated log of decisions, as JSON lines. A line names only what it changes; null takes a fact back."""

import json
import os
import time
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from reelsift.errors import ReelsiftError
from reelsift.selection.decisions.changes import Change, without_caption, without_verdict
from reelsift.selection.decisions.decision import Decision

LOG_VERSION = 2


@dataclass(frozen=True)
class _Envelope:
    format_version: int
    time: float = 0
    undoes: float | None = None


def as_line(decision: Decision, when: float) -> bytes:
    """Returns a line that states the facts which the decision holds, and leaves the clip's others alone."""
    return _encoded(_stating(decision, when))


def read_log(path: Path) -> Iterator[Change]:
    earlier_states: dict[str, Decision] = {}
    for envelope, decision, names in _parsed_lines(path):
        state = _fields_of(decision)
        if envelope.format_version == LOG_VERSION:
            named = {name: value for name, value in state.items() if name in names}
            yield Change(envelope.time, decision.clip_id, named, envelope.undoes)
        elif earlier := earlier_states.get(decision.clip_id):
            yield Change(envelope.time, decision.clip_id, _changed_since(earlier, decision))
        else:
            yield Change(envelope.time, decision.clip_id, state, is_whole_state=True)
        earlier_states[decision.clip_id] = decision


def _changed_since(earlier: Decision, later: Decision) -> dict[str, Any]:
    """What a line of format 1 did: it held the clip's whole state, as the writer of its file knew it."""
    state = _fields_of(later)
    has_same_verdict = (earlier.accepted, earlier.test_set) == (later.accepted, later.test_set)
    has_same_caption = earlier.caption == later.caption
    if has_same_verdict and has_same_caption:  # The same key was pressed again.
        return _stating(later, 0).fields
    if has_same_verdict:
        return without_verdict(state)
    return without_caption(state) if has_same_caption else state


def _parsed_lines(path: Path) -> Iterator[tuple[_Envelope, Decision, set[str]]]:
    """Yields each line's envelope, its decision, and the names of the fields that it spells out."""
    envelopes, decisions = TypeAdapter(_Envelope), TypeAdapter(Decision)
    with path.open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            try:
                envelope = envelopes.validate_json(line)
                if envelope.format_version > LOG_VERSION:
                    raise ReelsiftError(
                        f"{path} is in format {envelope.format_version}, written by a newer reelsift; "
                        "upgrade to read it"
                    )
                yield envelope, decisions.validate_json(line), set(json.loads(line))
            except ValidationError as error:
                # A write that was cut off has no line end, and the page never took it for saved.
                if line.strip() and line.endswith("\n"):
                    fault = error.errors()[0]
                    cause = " ".join([*map(str, fault["loc"]), fault["msg"]])
                    raise ReelsiftError(f"{path}, line {number}: {cause}") from None


def _fields_of(decision: Decision) -> dict[str, Any]:
    return {name: value for name, value in vars(decision).items() if name != "clip_id"}


def _stating(decision: Decision, when: float) -> Change:
    held = {name: value for name, value in _fields_of(decision).items() if value != getattr(Decision, name)}
    return Change(when, decision.clip_id, held)


def _encoded(change: Change) -> bytes:
    line = {"format_version": LOG_VERSION, "time": change.time, "clip_id": change.clip_id, **change.fields}
    if change.undoes is not None:
        line["undoes"] = change.undoes
    return json.dumps(line, ensure_ascii=False).encode() + b"\n"


class LogWriter:
    """Writes a file of its own, since appends from two hosts do not mix on a network file system."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._path: Path | None = None

    def append(self, decision: Decision) -> None:
        """Logs the facts that the decision holds, as of now."""
        self.append_change(_stating(decision, time.time()))

    def append_change(self, change: Change) -> None:
        """Returns when the line is on the disk."""
        # After a failure the file may end in half a line, so the next line starts a new one.
        known, self._path = self._path, None
        path = known or self._folder / f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:8]}.jsonl"
        self._folder.mkdir(exist_ok=True)
        with path.open("ab") as file:
            file.write(_encoded(change))
            file.flush()
            os.fsync(file.fileno())
        if not known:
            folder = os.open(self._folder, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)
        self._path = path
