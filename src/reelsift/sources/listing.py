"""Rows gathered into videos: many rows of one video share its download and its decode."""

import hashlib
import json
import os
import re
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import unquote

from reelsift.addresses import identity, scheme_of, shown, without_secrets
from reelsift.records import WHOLE, Video, span_seconds
from reelsift.sources.licences import least_free
from reelsift.sources.rows import Row

STORED = ("span", "captions", "licence", "facts", "hints", "extras", "layout", "original")
NOT_IN_AN_ID = re.compile(r"[^A-Za-z0-9]+")
WATCHED = re.compile(r"[?&]v=([^&]+)")

_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=str, check_circular=False).encode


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
        address = row["address"]
        key = self._latest[1] if address == self._latest[0] else video_id_of(address)
        self._latest = address, key
        span, known = row.get("span", WHOLE), self.videos.get(key)
        if known is None:
            self.videos[key] = video = _video(key, row, span)
            if video.source != address:
                self.locations[key] = address
        elif span != known.spans:
            self._spans.setdefault(key, {known.spans}).add(span)
        if "licence" in row:
            self._licences[key] = tuple({*self._licences.get(key, ()), row["licence"]})
        said: dict[str, Any] = {name: value for name in STORED if (value := row.get(name))}
        if said:
            line = without_secrets(_to_json({"video_id": key, **said}))
            self.rows.setdefault(key, []).append(line.encode(errors="replace"))

    def finish(self, licences: list[Any]) -> None:
        for key, spans in self._spans.items():
            self.videos[key] = replace(self.videos[key], spans=" ".join(sorted(spans, key=span_seconds)))
        self._spans.clear()
        for key, video in self.videos.items() if licences else ():
            licence = least_free(self._licences.get(key, ()))
            if video.status == "ok" and licence.status not in licences:
                reason = f"licence: {licence.name} is not among `licences` ({', '.join(licences)})"
                self.videos[key] = replace(video, status="filtered", reason=reason)


def video_id_of(address: str) -> str:
    name = address
    if scheme_of(address):
        address, name = identity(address), shown(address)
        name = watched[1] if (watched := WATCHED.search(name)) else unquote(name.partition("?")[0])
    stem = NOT_IN_AN_ID.sub("-", name.rpartition("/")[2].rsplit(".", 1)[0])[:32].strip("-")
    return f"{stem or 'video'}-{hashlib.sha256(address.encode(errors='backslashreplace')).hexdigest()[:12]}"


def _video(key: str, row: Row, span: str) -> Video:
    address, size, mtime = row["address"], row.get("size_bytes", 0), 0
    if "status" not in row and not scheme_of(address):
        try:
            stat = os.stat(address)  # noqa: PTH116
            size, mtime = stat.st_size, stat.st_mtime_ns
        except OSError:  # The download stage gives the cause.
            pass
    return Video(
        key, shown(address), size, mtime, row.get("status", "ok"), row.get("reason", ""), row.get("retry", False),
        row.get("checksum", ""), span,
    )  # fmt: skip
