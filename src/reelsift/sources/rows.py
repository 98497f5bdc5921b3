"""A row: what a source says about one video, or about one span of it."""

from typing import Any, Literal, Required, TypedDict

from reelsift.records import IN_FRAMES

# What is known about a video besides its bytes. The first statement of each stands.
FACTS = (
    "title", "creator", "language", "description", "page_url", "attribution", "format", "subtitle_urls", "category",
    "season", "episode", "archive_id", "collected_at",
)  # fmt: skip
# What the Archive says of a file. These are hints: the probe is what counts.
HINTS = ("duration_s", "width", "height", "fps")


class Row(TypedDict, total=False):
    address: Required[str]  # An absolute path, or a URL with its secrets.
    size_bytes: int
    checksum: str  # ALGORITHM:HEX, or `version:TEXT` for a mark that cannot be checked.
    status: Literal["failed", "filtered"]
    reason: str
    retry: bool
    span: str
    captions: list[str]
    licence: str  # As stated: a name or a URL.
    facts: dict[str, Any]
    hints: dict[str, float | None]
    extras: dict[str, Any]  # The user's own columns.
    layout: str
    original: dict[str, Any]  # A data set's row as it came, so that it can be written back.


def unusable(address: str, reason: str) -> Row:
    return {"address": address, "status": "failed", "reason": reason}


def span_key(start_s: float | None, end_s: float | None) -> str:
    """`16.3-32.566`; `16.3-` runs to the end."""
    return f"{_digits(start_s or 0)}-{'' if end_s is None else _digits(end_s)}"


def frame_span_key(start: int, end: int | None) -> str:
    """`f25-75`; `f25-` runs to the end."""
    return f"{IN_FRAMES}{start}-{'' if end is None else end}"


def _digits(seconds: float) -> str:
    return f"{seconds:.6f}".rstrip("0").rstrip(".")
