"""What a way of fetching has to offer."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Protocol


@dataclass(frozen=True)
class Stream:
    chunks: Iterator[bytes]
    start: int  # Where in the file the chunks begin: at the offset that was asked for, or at 0.
    size: int | None  # Of the whole file.
    version: str  # Changes with the file's content; empty if the server does not say.
    checksum: str = ""


class Opener(Protocol):
    def __call__(self, address: str, offset: int, version: str) -> AbstractContextManager[Stream]:
        """Raises PassingFault or BadVideo, as do the chunks. No message holds the address."""
