"""An item's record as rows: one for each original video, in the rendition that the settings prefer."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from markupsafe import Markup

from reelsift.addresses import VIDEO_ENDINGS
from reelsift.config.sources import Archive
from reelsift.sources.episodes import episode_label, season_label
from reelsift.sources.rows import Row, unusable
from reelsift.sources.tables.times import seconds

File = dict[str, Any]

VIDEO_FORMAT = re.compile(
    r"h\.26[45]|mpeg ?[124]\b(?! audio)|matroska|quicktime|webm|ogg (video|theora)|cinepack|flash video"
)
SUBTITLE_ENDINGS = (".srt", ".vtt")
# The uploader's address is left out on purpose.
ITEM_KEYS = ("title", "creator", "language", "description", "subject", "licenseurl")
FILE_KEYS = ("name", "source", "format", "original", "size", "md5", "length", "width", "height", "fps", "private")


def trimmed(item: dict[str, Any]) -> dict[str, Any]:
    """What is worth storing of a record, which may hold whole transcripts."""
    files = [{key: _text(file[key]) for key in FILE_KEYS if key in file} for file in item.get("files") or []]
    stated = item.get("metadata") or {}
    return {
        "is_dark": bool(item.get("is_dark")),
        "metadata": {key: _text(stated[key]) for key in ITEM_KEYS if key in stated} if stated else None,
        "files": [f for f in files if _is_video(f) or f.get("name", "").lower().endswith(SUBTITLE_ENDINGS)],
    }


def page_url(identifier: str, settings: Archive) -> str:
    return f"{settings.url.rstrip('/')}/details/{quote(identifier, safe='')}"


def item_rows(identifier: str, item: dict[str, Any], settings: Archive) -> Iterator[Row]:
    page, stated = page_url(identifier, settings), item["metadata"] or {}
    title, subject = stated.get("title", ""), stated.get("subject", "")
    facts = {
        **{key: stated.get(key) for key in ("title", "creator", "language")},
        "description": Markup(
            re.sub(r"(?i)<(br|/?p|/?div|li)\b", r" \g<0>", stated.get("description", ""))
        ).striptags(),
        "page_url": page,
        "category": _category(f"{subject}; {title}", settings),
        "archive_id": identifier,
        "collected_at": item["collected_at"],
    }
    about: Row = {"address": page, "facts": facts}
    if stated.get("licenseurl"):
        about["licence"] = stated["licenseurl"]
    originals = _renditions(item["files"])
    if not originals:
        cause = (
            "no such item: the Archive does not know it" if item["metadata"] is None else "no video: the item has none"
        )
        yield about | unusable(page, "dark: the Archive has withdrawn this item" if item["is_dark"] else cause)

    def url_of(file: File) -> str:
        return f"{settings.url.rstrip('/')}/download/{identifier}/{quote(file['name'])}"

    subtitles = [f for f in item["files"] if not _is_video(f) and f.get("private") != "true"]
    for original, renditions in originals.items():
        file, verdict = _choose(renditions, settings)
        stem = original.rpartition(".")[0]
        row = about | verdict | {"address": url_of(file), "size_bytes": int(_number(file.get("size")) or 0)}
        row["checksum"] = f"md5:{file['md5'].lower()}" if file.get("md5") else ""
        row["hints"] = {"duration_s": _number(file.get("length"))} | {
            k: _number(file.get(k)) for k in ("width", "height", "fps")
        }
        row["facts"] = facts | {
            "format": file.get("format"),
            "subtitle_urls": " ".join(url_of(f) for f in subtitles if f["name"].startswith(f"{stem}.")),
            "episode": episode_label(stem) or (episode_label(title) if len(originals) == 1 else None),
            "season": season_label(stem) or season_label(title),
        }
        yield row


def _renditions(files: list[File]) -> dict[str, list[File]]:
    """By the name of the file that they all come from. A derivative may be made from another."""
    parents = {
        file["name"]: file["original"] for file in files if file.get("source") == "derivative" and "original" in file
    }
    groups = defaultdict(list)
    for file in filter(_is_video, files):
        chain = [file["name"]]
        while parents.get(chain[-1], chain[-1]) not in chain:
            chain.append(parents[chain[-1]])
        groups[chain[-1]].append(file)
    return groups


def _choose(renditions: list[File], settings: Archive) -> tuple[File, Row]:
    def size(file: File) -> float:
        return _number(file.get("size")) or 0

    best_first = sorted(renditions, key=lambda file: (file.get("source") != "original", -size(file)))
    public = [file for file in best_first if file.get("private") != "true"]
    if not public:
        return best_first[0], unusable("", "restricted: the Archive does not let this file be downloaded")
    formats = {name.lower().lstrip(".") for name in settings.formats}
    allowed = [
        f
        for f in public
        if not formats or {f.get("format", "").lower(), f["name"].lower().rpartition(".")[2]} & formats
    ]
    if not allowed:
        reason = f"format: {public[0].get('format')} is not among archive.formats"
        return public[0], {"address": "", "status": "filtered", "reason": reason}
    smaller = [file for file in allowed if size(file) < size(best_first[0]) and settings.prefer == "derivative"]
    return min(smaller, key=lambda f: (-(_number(f.get("height")) or 0), size(f)), default=allowed[0]), {"address": ""}


def _is_video(file: File) -> bool:
    name, label = file.get("name", ""), file.get("format", "").lower()
    is_video = name.lower().endswith(VIDEO_ENDINGS) or VIDEO_FORMAT.search(label)
    # A client would resolve dots in a path, and so leave the item.
    return bool(is_video and name) and "audio" not in label and ".." not in name.split("/")


def _category(text: str, settings: Archive) -> str:
    def mentions(word: str) -> bool:
        return bool(re.search(rf"(?<![a-z]){re.escape(word.lower())}(?![a-z])", text.lower()))

    return next((name for name, words in settings.categories.items() if any(map(mentions, words))), "other")


def _text(value: Any) -> str:
    """Any field may be a list."""
    return "; ".join(dict.fromkeys(map(str, value))) if isinstance(value, list) else str(value)


def _number(text: str | None) -> float | None:
    with suppress(ValueError):
        return seconds(text) or None
    return None
