"""What the Archive has answered to one query. It lets a collection resume, and keeps a catalog as it was."""

import json
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from reelsift.storage.files import FORMAT_VERSION, check_version


class Logbook:
    def __init__(self, folder: Path, refresh: bool) -> None:
        """A refresh starts a new file, but only once there is an answer to put in it."""
        earlier = [] if refresh else sorted(folder.glob("*.jsonl"))
        self._path = earlier[-1] if earlier else folder / f"{time.time_ns()}.jsonl"
        self._answers: dict[str, bytes] = {}
        if earlier:
            with self._path.open("rb") as lines:
                for line in lines:
                    with suppress(ValueError):  # A process that was killed leaves half a line.
                        entry = json.loads(line)
                        check_version(entry["format_version"], self._path)
                        self._answers.setdefault(entry["asked"], line)

    def get(self, asked: str) -> Any:
        return json.loads(self._answers[asked])["answer"] if asked in self._answers else None

    def add(self, asked: str, answer: Any) -> None:
        line = json.dumps({"format_version": FORMAT_VERSION, "asked": asked, "answer": answer}).encode()
        self._answers[asked] = line
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._path.open("ab") as file:
            file.write(b"\n" + line)
