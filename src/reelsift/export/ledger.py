"""Which files in an export are ours. No other file is ever replaced or removed, and no edit of ours is lost."""

import hashlib
import json
import os
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, NamedTuple

from reelsift.errors import ReelsiftError
from reelsift.storage.files import FORMAT_VERSION, atomic, check_version, size_on_disk, sync

LEDGER = ".reelsift-files.jsonl"
MANIFEST = "manifest.parquet"
DRAFTS = ".reelsift-drafts"
SENTENCE_ENDS = tuple(mark.encode() for mark in ".!?。\n")


class Entry(NamedTuple):
    name: str
    size_bytes: int
    mtime_ns: int
    sha256: str
    key: str  # Stands for the content, and is known without making it.


def digest_of(path: Path) -> str:
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


@dataclass(frozen=True)
class Header:
    """What an export was made from. It is written last, so an export that was interrupted has an empty one."""

    settings: str | None = None
    selection: str | None = None  # The digest of the selected clips and their captions.
    sample: int | None = None  # The number of videos, if it comes from a pilot.


def read_header(root: Path) -> Header:
    """Reads only the first line, and so tells of the last export that was finished."""
    with suppress(FileNotFoundError, json.JSONDecodeError), (root / LEDGER).open() as lines:
        return _as_header(json.loads(lines.readline()), root)
    return Header()


def is_whole(root: Path, settings: str) -> bool:
    """Whether the last export was finished with these settings, and its files all still have their sizes."""
    header, entries = _read(root)
    sizes = ((size_on_disk(root / name), versions[-1].size_bytes) for name, versions in entries.items())
    # The manifest is the last entry, so a ledger without it has been cut short.
    return header.settings == settings and MANIFEST in entries and all(found == wanted for found, wanted in sizes)


def _read(root: Path) -> tuple[Header, dict[str, list[Entry]]]:
    header, entries = Header(), defaultdict(list)
    with suppress(FileNotFoundError), (root / LEDGER).open() as lines:
        for line in lines:
            with suppress(json.JSONDecodeError):  # A job that was killed leaves half a line.
                if isinstance(row := json.loads(line), dict):
                    header = _as_header(row, root)
                else:
                    entries[row[0]].append(Entry(*row))
    return header, entries


def _as_header(row: dict[str, Any], root: Path) -> Header:
    check_version(row.pop("format_version"), root / LEDGER)
    return Header(**row)


def _as_line(header: Header) -> str:
    return json.dumps({"format_version": FORMAT_VERSION, **vars(header)}) + "\n"


class Ledger:
    def __init__(self, root: Path, log: IO[str], aside: Path) -> None:
        self._root, self._log, self._aside = root, log, aside
        self._earlier = _read(root)[1]
        self.current: dict[str, Entry] = {}
        self.edited: list[str] = []  # They stay as the user left them.
        self.set_aside: list[str] = []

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
        is_in_the_way = not own and os.path.lexists(path) and not (path.is_file() and digest_of(path) == sha256)
        if is_in_the_way and name in self._earlier and (not may_be_edited or _is_cut_short(path, draft)):
            self._put_aside(name)
            is_in_the_way = False
        if is_in_the_way and not may_be_edited:
            raise ReelsiftError(f"{path} is in the way, and is not as reelsift wrote it; move it and run again")
        if is_in_the_way:
            self.edited.append(name)
        else:
            sync(draft)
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

    def _put_aside(self, name: str) -> None:
        """The file is damaged or was changed on purpose. Nothing tells which, so it is kept."""
        target = self._aside / digest_of(self._root / name)[:8] / name
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(self._root / name, target)
        self.set_aside.append(name)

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


def _is_cut_short(text_file: Path, whole_file: Path) -> bool:
    """A person who shortens a text ends it with a full stop or a line break."""
    text = text_file.read_bytes()
    return whole_file.read_bytes().startswith(text) and not text.endswith(SENTENCE_ENDS)


@contextmanager
def updating(root: Path, header: Header, aside: Path) -> Iterator[Ledger]:
    """At the end, our files that were not written again are removed."""
    shutil.rmtree(root / DRAFTS, ignore_errors=True)
    (root / DRAFTS).mkdir(parents=True)
    try:
        with (root / LEDGER).open("a") as log:
            ledger = Ledger(root, log, aside)
            print("\n" + _as_line(Header()), end="", file=log, flush=True)
            yield ledger
    finally:
        shutil.rmtree(root / DRAFTS)
    ledger.remove_stale()
    with atomic(root / LEDGER) as draft, draft.open("w") as lines:
        lines.write(_as_line(header))
        lines.writelines(json.dumps(entry) + "\n" for entry in ledger.current.values())
