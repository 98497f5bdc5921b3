"""Rows gathered into videos: many rows of one video share its download and its decode."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic_core import PydanticSerializationError, to_json

from reelsift.addresses import shown, without_secrets
from reelsift.records import WHOLE, Video, span_seconds
from reelsift.sources.ids import address_id
from reelsift.sources.known_videos import KnownVideo, KnownVideos
from reelsift.sources.licences import least_free
from reelsift.sources.rows import Row

STORED = {"span", "captions", "licence", "facts", "hints", "extras", "layout", "original"}


@dataclass
class Listing:
    """All is by video id once the listing is finished. Until then a local file goes by its path."""

    videos: dict[str, Video] = field(default_factory=dict)
    rows: dict[str, list[bytes]] = field(default_factory=dict)  # As JSON, which takes a fifth of the memory.
    locations: dict[str, str] = field(default_factory=dict)  # The addresses that hold secrets.
    passed_over: int = 0  # Files in folders that are plainly not videos.
    _first_spans: dict[str, str] = field(default_factory=dict)
    _more_spans: dict[str, set[str]] = field(default_factory=dict)
    _licences: dict[str, tuple[str, ...]] = field(default_factory=dict)
    _latest: tuple[str, str] = "", ""

    def __len__(self) -> int:
        return len(self._first_spans)

    def add(self, row: Row) -> None:
        address, span = row["address"], row.get("span", WHOLE)
        is_local = address[0] == "/" and "status" not in row
        if address != self._latest[0]:
            self._latest = address, address if is_local else address_id(address)
        key = self._latest[1]
        if key not in self._first_spans:
            self._first_spans[key] = span
            if not is_local:
                self.videos[key] = video = _listed_video(key, row, span)
                if video.source != address:
                    self.locations[key] = address
        elif span != self._first_spans[key]:
            self._more_spans.setdefault(key, {self._first_spans[key]}).add(span)
        if "licence" in row:
            self._licences[key] = tuple({*self._licences.get(key, ()), row["licence"]})
        if stated := {name: value for name, value in row.items() if value and name in STORED}:
            self.rows.setdefault(key, []).append(_as_json(stated))

    def finish(self, known: KnownVideos, licences: Iterable[str]) -> None:
        """Gives each local file the id of its content, and filters by licence."""
        known.identify(key for key in self._first_spans if key not in self.videos)
        videos, rows, licences = {}, {}, list(licences)
        for key, span in self._first_spans.items():
            video = self.videos.get(key) or _local_video(key, known.claimed.get(key), span)
            if key in self._more_spans:
                video = replace(video, spans=" ".join(sorted(sorted(self._more_spans[key]), key=span_seconds)))
            if licences and video.status == "ok":
                licence = least_free(self._licences.get(key, ()))
                if licence.status not in licences:
                    reason = f"licence: {licence.name} is not among `licences` ({', '.join(licences)})"
                    video = replace(video, status="filtered", reason=reason)
            videos[video.video_id] = video
            if key in self.rows:
                ending = b',"video_id":"%s"}' % video.video_id.encode()
                rows[video.video_id] = [row[:-1] + ending for row in self.rows.pop(key)]
        self.videos, self.rows = videos, rows
        self._more_spans.clear()


def _as_json(stated: dict[str, Any]) -> bytes:
    try:
        line = to_json(stated, bytes_mode="base64", fallback=str)
    except PydanticSerializationError:  # Scraped captions hold halves of surrogate pairs.
        line = json.dumps(stated, ensure_ascii=False, default=str).encode(errors="replace")
    return without_secrets(line.decode()).encode() if b"://" in line else line


def _listed_video(video_id: str, row: Row, span: str) -> Video:
    return Video(
        video_id,
        shown(row["address"]),
        size_bytes=row.get("size_bytes", 0),
        mtime_ns=0,
        status=row.get("status", "ok"),
        reason=row.get("reason", ""),
        retry=row.get("retry", False),
        checksum=row.get("checksum", ""),
        spans=span,
    )


def _local_video(path: str, known: KnownVideo | None, span: str) -> Video:
    """Apart from `source`, the record stays the same when the file is moved, copied or touched."""
    if known:
        checksum = "" if known.released_path else known.digest
        return Video(known.video_id, path, known.size_bytes, known.released_mtime_ns, checksum=checksum, spans=span)
    size = mtime_ns = 0
    with suppress(OSError):  # The download stage gives the cause.
        status = os.stat(path)  # noqa: PTH116
        size, mtime_ns = status.st_size, status.st_mtime_ns
    return Video(address_id(path), path, size, mtime_ns, spans=span)
