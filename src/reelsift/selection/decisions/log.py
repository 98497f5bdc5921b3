"""Decisions as JSON lines. A line is all that is then known of its clip, and the latest stands."""

import json
import os
import time
import uuid
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from reelsift.errors import ReelsiftError
from reelsift.selection.decisions.decision import Decision
from reelsift.storage.files import FORMAT_VERSION, check_version


@dataclass(frozen=True)
class _Envelope:
    format_version: int
    time: float = 0


def as_line(decision: Decision, when: float) -> bytes:
    said = {name: value for name, value in asdict(decision).items() if value != getattr(Decision, name, None)}
    return json.dumps({"format_version": FORMAT_VERSION, "time": when, **said}, ensure_ascii=False).encode() + b"\n"


def read_log(path: Path) -> Iterator[tuple[float, Decision]]:
    envelopes, decisions = TypeAdapter(_Envelope), TypeAdapter(Decision)
    with path.open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            try:
                check_version((envelope := envelopes.validate_json(line)).format_version, path)
                yield envelope.time, decisions.validate_json(line)
            except ValidationError as error:
                # A write that was cut off has no line end, and the page never took it for saved.
                if line.strip() and line.endswith("\n"):
                    fault = error.errors()[0]
                    raise ReelsiftError(
                        f"{path}, line {number}: {' '.join([*map(str, fault['loc']), fault['msg']])}"
                    ) from None


class LogWriter:
    """Writes a file of its own, since appends from two hosts do not mix on a network file system."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._path: Path | None = None

    def append(self, decision: Decision) -> None:
        """Returns when the line is on the disk."""
        # After a failure the file may end in half a line, so the next line starts a new one.
        known, self._path = self._path, None
        path = known or self._folder / f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:8]}.jsonl"
        self._folder.mkdir(exist_ok=True)
        with path.open("ab") as file:
            file.write(as_line(decision, time.time()))
            file.flush()
            os.fsync(file.fileno())
        if not known:
            folder = os.open(self._folder, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)
        self._path = path
