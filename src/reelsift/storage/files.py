"""Atomic writes, and the version that every stored file carries."""

import hashlib
import json
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from reelsift.errors import ReelsiftError

FORMAT_VERSION = 2


@contextmanager
def atomic(path: Path, private: bool = False) -> Iterator[Path]:
    """Yields a path to write to, which takes the place of `path` only if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        if private:
            draft.touch(mode=0o600)
        yield draft
        sync(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def sync(path: Path) -> None:
    """Without this, a crash just after a rename can leave an empty file under the final name."""
    with path.open("rb") as file:
        os.fsync(file.fileno())


def size_on_disk(path: Path) -> int | None:
    """None if there is no such file."""
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return None


def check_version(version: int, path: Path) -> None:
    if version > FORMAT_VERSION:
        raise ReelsiftError(f"{path} is in format {version}, written by a newer reelsift; upgrade to read it")


def write_json(path: Path, content: dict[str, Any], indent: int | None = None, private: bool = False) -> None:
    with atomic(path, private) as draft:
        draft.write_bytes(as_json(content, indent))


def as_json(content: dict[str, Any], indent: int | None = None) -> bytes:
    return json.dumps({"format_version": FORMAT_VERSION, **content}, indent=indent).encode()


def read_json(path: Path) -> dict[str, Any]:
    content = json.loads(path.read_bytes())
    check_version(content.pop("format_version"), path)
    return content


def read_cached_json(path: Path) -> dict[str, Any] | None:
    """For a file that can be made again. Returns None if it is gone or cut short."""
    try:
        return read_json(path)
    except (FileNotFoundError, ValueError):
        return None


def write_once(path: Path, content: bytes) -> None:
    """For a file that is named by its content, and so needs writing only if it is gone or cut short."""
    if size_on_disk(path) != len(content):
        with atomic(path) as draft:
            draft.write_bytes(content)


def fingerprint(*parts: object) -> str:
    """A short, stable name for JSON-like values."""
    return hashlib.blake2b(json.dumps(parts, sort_keys=True).encode(), digest_size=6).hexdigest()


def name_by_content(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:24]
