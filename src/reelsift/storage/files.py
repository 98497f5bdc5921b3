"""Atomic writes, and the version that every stored file carries."""

import hashlib
import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from reelsift.errors import ReelsiftError

FORMAT_VERSION = 1


@contextmanager
def atomic(path: Path, private: bool = False) -> Iterator[Path]:
    """Yields a path to write to, which takes the place of `path` only if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        if private:
            draft.touch(mode=0o600)
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def check_version(version: int, path: Path) -> None:
    if version > FORMAT_VERSION:
        raise ReelsiftError(f"{path} is in format {version}, written by a newer reelsift; upgrade to read it")


def write_json(path: Path, content: dict[str, Any], indent: int | None = None, private: bool = False) -> None:
    with atomic(path, private) as draft:
        draft.write_text(json.dumps({"format_version": FORMAT_VERSION, **content}, indent=indent))


def read_json(path: Path) -> dict[str, Any]:
    content = json.loads(path.read_bytes())
    check_version(content.pop("format_version"), path)
    return content


def fingerprint(*parts: object) -> str:
    """A short, stable name for JSON-like values."""
    return hashlib.blake2b(json.dumps(parts, sort_keys=True).encode(), digest_size=6).hexdigest()
