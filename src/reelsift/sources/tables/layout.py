"""What a layout of columns has to offer, and the view of a table's row that it gets."""

import ast
import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from reelsift.sources.rows import Row
from reelsift.sources.tables.media import Media

LIST_OF_TEXTS = re.compile(r"""\[(['"].*['"])?\]""", re.DOTALL)


@lru_cache(4096)
def plain_name(column: str) -> str:
    """`Start time (s)` as `starttimes`."""
    return re.sub(r"[\W_]+", "", column.lower())


class Fields:
    """A row's cells by plain name. Those that a layout does not take are the user's extra columns."""

    def __init__(self, original: dict[str, Any], columns: dict[str, str]) -> None:
        self.original, self.columns, self._left = original, columns, dict(original)

    def get(self, name: str) -> Any:
        return self.original.get(self.columns.get(name, ""))

    def take(self, name: str | None) -> Any:
        return self._left.pop(self.columns.get(name or "", ""), None)

    def text(self, name: str | None) -> str:
        return as_text(self.take(name))

    @property
    def extras(self) -> dict[str, Any]:
        return {name: value for name, value in self._left.items() if value not in (None, "") and value == value}


@dataclass(frozen=True)
class TableLayout:
    name: str
    fits: Callable[[frozenset[str]], bool]  # Given the plain names of the columns.
    read: Callable[[Fields, Media], Iterable[Row]]


def as_text(value: Any) -> str:
    return "" if value is None or value != value else str(value).strip()


def as_list(value: Any) -> list[Any]:
    """A list as it is, or as JSON or a Python literal in a text. It is never run as code."""
    if not isinstance(value, str):
        return list(value or [])
    try:
        # With no other quote or escape in it, a Python literal is all but JSON, which parses thirty times faster.
        found = json.loads(value if '"' in value or "\\" in value else value.replace("'", '"') or "[]")
    except ValueError:
        try:
            found = ast.literal_eval(value)
        except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            found = None
    if not isinstance(found, list | tuple):
        raise ValueError(f"'{value[:60]}' is not a list")
    return list(found)


def captions_in(value: Any) -> list[str]:
    """One text, or a list of them."""
    if isinstance(value, str):
        if not (value.endswith("]") and LIST_OF_TEXTS.fullmatch(value)):
            return [text] if (text := value.strip()) else []
        value = as_list(value)
    return [text for text in map(as_text, value if isinstance(value, list) else [value]) if text]


def youtube(video: str) -> str:
    return f"https://www.youtube.com/watch?v={video}"
