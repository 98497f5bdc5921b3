"""What each kind of SOURCE stands for."""

import gc
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from reelsift.addresses import STORES, VIDEO_ENDINGS, is_web, scheme_of, shown
from reelsift.config.settings import Settings
from reelsift.errors import ReelsiftError
from reelsift.sources.demo import demo_videos
from reelsift.sources.known_videos import KnownVideos
from reelsift.sources.listing import Listing
from reelsift.sources.local import local_files
from reelsift.sources.rows import Row
from reelsift.sources.stores import check_installed, stored_files
from reelsift.sources.tables.files import kind_of
from reelsift.sources.tables.media import MISSING
from reelsift.sources.tables.read import table_rows
from reelsift.storage.layout import Layout

if TYPE_CHECKING:
    from reelsift.sources.archive.collect import Collector

MAX_VIDEOS = 5_000_000
MAX_ROWS = 20_000_000
YOUTUBE = re.compile(r"https?://(www\.|m\.)?(youtube\.com|youtu\.be)/")


def all_sources(settings: Settings) -> list[str]:
    """The Archive's fields are a source of their own, unless there is a query for them to narrow."""
    has_query = any(s.startswith("ia:") and not s.startswith("ia:item/") for s in settings.sources)
    sources = [*settings.sources, *(["ia:"] if settings.archive.fields and not has_query else [])]
    if not sources:
        raise ReelsiftError(
            "there is nothing to do: name a file, a folder, a URL, a table or ia:QUERY, or set `sources`"
        )
    return sources


def list_videos(sources: list[str], settings: Settings, known: KnownVideos, refresh: bool = False) -> Listing:
    listing = Listing()
    expander = _Expander(settings, listing, known, refresh)
    with _without_cycle_collection():
        for count, row in enumerate((row for source in sources for row in expander.rows(source)), 1):
            listing.add(row)
            if count > MAX_ROWS or len(listing) > MAX_VIDEOS:
                raise ReelsiftError(
                    f"the sources are above the limit of {MAX_VIDEOS:,} videos and {MAX_ROWS:,} rows for one run; "
                    "set tables.limit, or divide them"
                )
        listing.finish(known, settings.licences)
    _check_can_fetch(listing)
    return listing


@contextmanager
def _without_cycle_collection() -> Iterator[None]:
    """Millions of records that all stay would be walked again and again."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _check_can_fetch(listing: Listing) -> None:
    sources = [video.source for video in listing.videos.values() if video.status == "ok"]
    for scheme in {source[:5].removesuffix("://") for source in sources} & set(STORES):
        check_installed(scheme)
    if not find_spec("yt_dlp") and any(map(YOUTUBE.match, sources)):
        raise ReelsiftError(
            "YouTube's videos need yt-dlp: pip install 'reelsift[pages]'; or set tables.media to their folder"
        )
    if listing.videos and all(video.reason.startswith(MISSING) for video in listing.videos.values()):
        first = next(iter(listing.videos.values())).source
        raise ReelsiftError(
            f"none of the {len(listing.videos):,} videos was found, such as {first}; set tables.media to their folder"
        )


class _Expander:
    def __init__(self, settings: Settings, listing: Listing, known: KnownVideos, refresh: bool) -> None:
        self._settings, self._listing, self._known, self._refresh = settings, listing, known, refresh
        self._layout = Layout(Path(settings.out))
        self._ignore = {str(folder) for folder in self._layout.own_folders}
        site = re.escape(settings.archive.url.rstrip("/"))
        self._item = re.compile(
            rf"(?:ia:item|(?:{site}|https?://(?:www\.)?archive\.org)/details)/([^/?#]+)/?(?:[?#].*)?"
        )

    @cached_property
    def _archive(self) -> "Collector":
        from reelsift.sources.archive.collect import Collector

        settings = self._settings
        return Collector(settings.archive, settings.download.attempts, self._layout.archive, self._refresh)

    def rows(self, source: str) -> Iterator[Row]:
        for row in self._rows(source):
            item = "status" not in row and self._item.fullmatch(row["address"])
            if not item:
                yield row
                continue
            for video in self._archive.rows(f"item/{item[1]}"):
                yield (
                    row
                    | video
                    | {"facts": video.get("facts", {}) | {k: v for k, v in row.get("facts", {}).items() if v}}
                )

    def _rows(self, source: str) -> Iterator[Row]:
        scheme, passed_over = scheme_of(source), 0
        if source == "demo:":
            yield from (Row(address=str(path)) for path in demo_videos())
        elif source.startswith("ia:"):
            yield from self._archive.rows(source.removeprefix("ia:"))
        elif scheme and kind_of(source.partition("?")[0]) and not self._item.fullmatch(source):
            raise ReelsiftError(f"the table {shown(source)} has to be a local file; download it first")
        elif is_web(source):
            yield {"address": source}
        elif scheme in STORES:
            stored, passed_over = stored_files(source, self._settings.download.stall_seconds)
            yield from stored
        elif source.startswith("/"):
            is_table = kind_of(source) and not Path(source).is_dir()
            paths, passed_over = local_files(source, self._ignore, pass_over=not is_table)
            if is_table:
                rows = (row for path in paths for row in table_rows(Path(path), self._settings.tables, self._ignore))
                yield from map(self._as_last_seen, rows)
            else:
                yield from (Row(address=path) for path in self._with_videos_on_absent_disks(source, paths))
        else:
            raise ReelsiftError(
                f"the source '{shown(source)}' is not a file, a folder, a glob, a table, ia:QUERY, "
                "or an http, https, s3, gs or hf URL"
            )
        self._listing.passed_over += passed_over

    def _as_last_seen(self, row: Row) -> Row:
        """A table's video that was there in the latest run and is not found now stays what it was."""
        if row.get("reason", "").startswith(MISSING) and (path := self._known.last_seen_at(row["address"])):
            row["address"] = path
            del row["status"], row["reason"]
            row.pop("retry", None)
        return row

    def _with_videos_on_absent_disks(self, source: str, paths: list[str]) -> Iterator[str]:
        """A broken link to a folder, or an empty mount point, stands for the videos that were last seen there."""
        folder = os.path.realpath(source)
        for mount in self._known.absent_mounts():
            if mount.startswith(f"{folder}/"):
                yield from self._known.last_seen_under(mount)
        for path in paths:
            is_broken_link = not path.lower().endswith(VIDEO_ENDINGS) and not Path(path).exists()
            yield from (is_broken_link and self._known.last_seen_under(os.path.realpath(path))) or [path]
