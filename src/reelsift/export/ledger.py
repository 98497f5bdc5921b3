"""Which files in an export are ours. No other file is ever replaced or removed, nor one of ours that was edited."""

import hashlib
import json
import os
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

from reelsift.errors import ReelsiftError
from reelsift.storage.files import FORMAT_VERSION, atomic, check_version

LEDGER = ".reelsift-files.jsonl"
DRAFTS = ".reelsift-drafts"


class Entry(NamedTuple):
    name: str
    size_bytes: int
    mtime_ns: int
    sha256: str
    key: str  # Stands for the content, and is known without making it.


def digest_of(path: Path) -> str:
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def is_whole(root: Path, settings: str) -> bool:
    """Whether the last export was finished with these settings, and none of its files has gone since."""
    made_with, entries = _read(root)
    folders = defaultdict(set)
    for name in entries:
        folder, _, file = name.rpartition("/")
        folders[root / folder].add(file)
    return made_with == settings and all(f.is_dir() and files <= set(os.listdir(f)) for f, files in folders.items())  # noqa: PTH208


def _read(root: Path) -> tuple[str | None, dict[str, list[Entry]]]:
    settings, entries = None, defaultdict(list)
    with suppress(FileNotFoundError), (root / LEDGER).open() as lines:
        for line in lines:
            with suppress(json.JSONDecodeError):  # A job that was killed leaves half a line.
                if isinstance(row := json.loads(line), dict):
                    check_version(row["format_version"], root / LEDGER)
                    settings = row["settings"]
                else:
                    entries[row[0]].append(Entry(*row))
    return settings, entries


def _header(settings: str | None) -> str:
    return json.dumps({"format_version": FORMAT_VERSION, "settings": settings}) + "\n"


class Ledger:
    def __init__(self, root: Path, log: IO[str]) -> None:
        self._root, self._log = root, log
        self._earlier = _read(root)[1]
        self.current: dict[str, Entry] = {}
        self.edited: list[str] = []

    def link(self, name: str, source: Path, sha256: str) -> None:
        def make(draft: Path) -> None:
            try:
                draft.hardlink_to(source)
            except OSError:  # Another file system, or one without links.
                shutil.copyfile(source, draft)

        self.write(name, make, sha256, sha256)

    def write_bytes(self, name: str, content: bytes, may_be_edited: bool = False) -> None:
        sha256 = hashlib.sha256(content).hexdigest()
        self.write(name, lambda draft: draft.write_bytes(content), sha256, sha256, may_be_edited)

    def write(
        self, name: str, make: Callable[[Path], object], key: str = "", sha256: str = "", may_be_edited: bool = False
    ) -> None:
        """With a `key`, a file that was made for the same one stays as it is."""
        path, own = self._root / name, self._own(name)
        if own and key and own.key == key:
            self.current[name] = own
            return
        draft = self._root / DRAFTS / "draft"
        make(draft)
        sha256 = sha256 or digest_of(draft)
        if not own and os.path.lexists(path) and not (path.is_file() and digest_of(path) == sha256):
            if not may_be_edited:
                raise ReelsiftError(f"{path} is in the way, and is not as reelsift wrote it; move it and run again")
            self.edited.append(name)
        else:
            stat = draft.stat()
            self.current[name] = Entry(name, stat.st_size, stat.st_mtime_ns, sha256, key)
            print(json.dumps(self.current[name]), file=self._log, flush=True)  # First, in case the job is killed.
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.replace(path)
        draft.unlink(missing_ok=True)

    def remove_stale(self) -> None:
        folders: set[Path] = set()
        for name in self._earlier.keys() - self.current.keys():
            if self._own(name):
                (self._root / name).unlink()
                folders.update(Path(name).parents[:-1])
        for folder in sorted(folders, reverse=True):
            with suppress(OSError):
                (self._root / folder).rmdir()

    def _own(self, name: str) -> Entry | None:
        path = self._root / name
        if name not in self._earlier or not path.is_file():
            return None
        stat = path.stat()
        alike = [entry for entry in self._earlier[name] if entry.size_bytes == stat.st_size]
        if untouched := [entry for entry in alike if entry.mtime_ns == stat.st_mtime_ns]:
            return untouched[-1]
        sha256 = alike and digest_of(path)  # Copying a folder changes its files' times.
        return next((entry._replace(mtime_ns=stat.st_mtime_ns) for entry in alike if entry.sha256 == sha256), None)


@contextmanager
def updating(root: Path, settings: str) -> Iterator[Ledger]:
    """At the end, our files that were not written again are removed."""
    shutil.rmtree(root / DRAFTS, ignore_errors=True)
    (root / DRAFTS).mkdir(parents=True)
    try:
        with (root / LEDGER).open("a") as log:
            ledger = Ledger(root, log)
            print("\n" + _header(None), end="", file=log, flush=True)
            yield ledger
    finally:
        shutil.rmtree(root / DRAFTS)
    ledger.remove_stale()
    with atomic(root / LEDGER) as draft, draft.open("w") as lines:
        lines.write(_header(settings))
        lines.writelines(json.dumps(entry) + "\n" for entry in ledger.current.values())
