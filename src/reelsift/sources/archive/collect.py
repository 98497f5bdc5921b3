"""From `ia:QUERY` or `ia:item/ID` to rows."""

import re
import sys
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any

from reelsift.config.sources import Archive
from reelsift.errors import ReelsiftError
from reelsift.network.faults import PassingFault
from reelsift.sources.archive.client import ArchiveClient
from reelsift.sources.archive.items import item_rows, page_url, trimmed
from reelsift.sources.archive.logbook import Logbook
from reelsift.sources.rows import Row, unusable
from reelsift.storage.files import fingerprint

IDENTIFIER = re.compile(r"[A-Za-z0-9@_][A-Za-z0-9._-]{0,99}")
LONGEST_QUERY = 1800
TRIAL_ITEMS = 100
GIVE_UP_AFTER = 16  # Items in a row without an answer: the fault is not theirs.
NEWS_EVERY_S = 10


class Collector:
    def __init__(self, settings: Archive, attempts: int, folder: Path, refresh: bool) -> None:
        self._settings, self._folder, self._refresh = settings, folder, refresh
        self._client = ArchiveClient(settings, attempts)
        self._told = time.monotonic()

    def rows(self, source: str) -> Iterator[Row]:
        """`source` is what follows `ia:`."""
        settings = self._settings
        is_item = source.startswith("item/")
        asked = source.rstrip("/") if is_item else query_of(source, settings)
        book = Logbook(self._folder / fingerprint(settings.url, asked), self._refresh)
        identifiers: Iterable[str] = [asked.removeprefix("item/")] if is_item else self._search(asked, book)
        limit = settings.limit or (TRIAL_ITEMS if settings.trial == "formats" else None)
        rows = self._described(islice(identifiers, limit), book)
        if settings.trial is None:
            return rows
        usable = (row for row in rows if "status" not in row)
        if settings.trial != "formats":
            return islice(usable, settings.trial)
        largest_first = sorted(usable, key=lambda row: -row["size_bytes"])
        return iter({row["facts"]["format"]: row for row in largest_first}.values())

    def _search(self, query: str, book: Logbook) -> Iterator[str]:
        seen: set[str] = set()
        cursors: list[str | None] = [None]
        while True:
            asked = f"page {cursors[-1]}"
            known = book.get(asked)
            identifiers, cursor = known or self._client.page(query, cursors[-1])
            new = [identifier for identifier in dict.fromkeys(identifiers) if identifier not in seen]
            if cursor and (cursor in cursors or not new):
                raise ReelsiftError(
                    f"the Archive sent the same page again after {len(seen):,} items; "
                    "the same command goes on from here, or set archive.limit to make do with those"
                )
            if not seen and not new:
                raise ReelsiftError(f"the Archive has no item for the query {query}")
            if not known:
                book.add(asked, [identifiers, cursor])
            seen.update(new)
            yield from new
            if not cursor:
                return
            cursors.append(cursor)

    def _described(self, identifiers: Iterator[str], book: Logbook) -> Iterator[Row]:
        done = unanswered = 0
        with ThreadPoolExecutor(self._settings.concurrency) as pool:
            while batch := list(islice(identifiers, 4 * self._settings.concurrency)):
                items = {identifier: book.get(f"item {identifier}") for identifier in batch}
                new = [identifier for identifier, item in items.items() if item is None]
                for identifier, item in zip(new, pool.map(self._ask, new), strict=True):
                    items[identifier] = item
                    unanswered = unanswered + 1 if isinstance(item, PassingFault) else 0
                    if unanswered >= GIVE_UP_AFTER:
                        raise ReelsiftError(
                            f"the Archive has stopped answering ({item}); the same command goes on from here"
                        )
                    if not unanswered:
                        book.add(f"item {identifier}", item)
                for identifier, item in items.items():
                    if isinstance(item, PassingFault):
                        yield unusable(page_url(identifier, self._settings), f"unreachable: {item}") | {"retry": True}
                    else:
                        yield from item_rows(identifier, item, self._settings)
                done += len(batch)
                if new and time.monotonic() - self._told > NEWS_EVERY_S:
                    print(f"Collecting from the Archive: {done:,} items so far", file=sys.stderr, flush=True)
                    self._told = time.monotonic()

    def _ask(self, identifier: str) -> dict[str, Any] | PassingFault:
        try:
            item = self._client.item(identifier) if IDENTIFIER.fullmatch(identifier) else {}
        except PassingFault as fault:
            return fault
        return trimmed(item) | {"collected_at": datetime.now(UTC).isoformat(timespec="seconds")}


def query_of(typed: str, settings: Archive) -> str:
    """What was typed is the Archive's query language; the settings' values are phrases, whatever they hold."""
    terms = [f"({typed.strip()})"] if typed.strip() else []
    for field, values in settings.fields.items():
        phrases = ('"' + re.sub(r'(["\\])', r"\\\1", value) + '"' for value in values)
        terms.append(f"{field}:({' OR '.join(phrases)})")
    if not terms:
        raise ReelsiftError("'ia:' needs a query after it, or archive.subject, title, language or collection")
    query = " AND ".join([*terms, "mediatype:movies"])
    if len(query) > LONGEST_QUERY:
        raise ReelsiftError(
            f"the Archive takes queries of {LONGEST_QUERY:,} characters; split this one of {len(query):,}"
        )
    return query
