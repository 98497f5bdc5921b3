"""Rows gathered into videos: many rows of one video share its download and its decode."""

import hashlib
import json
import os
import re
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import unquote

from pydantic_core import PydanticSerializationError, to_json

from reelsift.addresses import identity, shown, without_secrets
from reelsift.records import WHOLE, Video, span_seconds
from reelsift.sources.licences import least_free
from reelsift.sources.rows import Row

STORED = {"span", "captions", "licence", "facts", "hints", "extras", "layout", "original"}
NOT_IN_AN_ID = re.compile(r"[^A-Za-z0-9]+")
WATCHED = re.compile(r"[?&]v=([^&]+)")


@dataclass
class Listing:
    videos: dict[str, Video] = field(default_factory=dict)
    rows: dict[str, list[bytes]] = field(default_factory=dict)  # As JSON, which takes a fifth of the memory.
    locations: dict[str, str] = field(default_factory=dict)  # The addresses that hold secrets.
    passed_over: int = 0  # Files in folders that are plainly not videos.
    _spans: dict[str, set[str]] = field(default_factory=dict)
    _licences: dict[str, tuple[str, ...]] = field(default_factory=dict)
    _latest: tuple[str, str] = "", ""

    def add(self, row: Row) -> None:
        address, span = row["address"], row.get("span", WHOLE)
        if address != self._latest[0]:
            self._latest = address, video_id_of(address)
        key = self._latest[1]
        if (known := self.videos.get(key)) is None:
            self.videos[key] = video = _video(key, row, span)
            if video.source != address:
                self.locations[key] = address
        elif span != known.spans:
            self._spans.setdefault(key, {known.spans}).add(span)
        if "licence" in row:
            self._licences[key] = tuple({*self._licences.get(key, ()), row["licence"]})
        if said := {name: value for name, value in row.items() if value and name in STORED}:
            said["video_id"] = key
            self.rows.setdefault(key, []).append(_as_json(said))

    def finish(self, licences: list[Any]) -> None:
        for key, spans in self._spans.items():
            self.videos[key] = replace(self.videos[key], spans=" ".join(sorted(sorted(spans), key=span_seconds)))
        self._spans.clear()
        for key, video in self.videos.items() if licences else ():
            licence = least_free(self._licences.get(key, ()))
            if video.status == "ok" and licence.status not in licences:
                reason = f"licence: {licence.name} is not among `licences` ({', '.join(licences)})"
                self.videos[key] = replace(video, status="filtered", reason=reason)


def video_id_of(address: str) -> str:
    name = address
    if address[0] != "/":
        name = shown(address)
        address = address if name == address else identity(address)
        name = watched[1] if "?" in name and (watched := WATCHED.search(name)) else unquote(name.partition("?")[0])
    stem = NOT_IN_AN_ID.sub("-", name.rpartition("/")[2].rsplit(".", 1)[0])[:32].strip("-")
    return f"{stem or 'video'}-{hashlib.sha256(address.encode(errors='backslashreplace')).hexdigest()[:12]}"


def _as_json(said: dict[str, Any]) -> bytes:
    try:
        line = to_json(said, bytes_mode="base64", fallback=str)
    except PydanticSerializationError:  # Scraped captions hold halves of surrogate pairs.
        line = json.dumps(said, ensure_ascii=False, default=str).encode(errors="replace")
    return without_secrets(line.decode()).encode() if b"://" in line else line


def _video(key: str, row: Row, span: str) -> Video:
    address, size, mtime = row["address"], row.get("size_bytes", 0), 0
    if "status" not in row and address[0] == "/":
        try:
            stat = os.stat(address)  # noqa: PTH116
            size, mtime = stat.st_size, stat.st_mtime_ns
        except OSError:  # The download stage gives the cause.
            pass
    return Video(
        key, shown(address), size, mtime, row.get("status", "ok"), row.get("reason", ""), row.get("retry", False),
        row.get("checksum", ""), span,
    )  # fmt: skip
