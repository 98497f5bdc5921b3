"""Anyone's own table: a column of paths or URLs, and perhaps times, a caption and a licence."""

from functools import lru_cache

from reelsift.sources.rows import Row, unusable
from reelsift.sources.tables.layout import Fields, TableLayout, as_text, captions_in
from reelsift.sources.tables.media import Media
from reelsift.sources.tables.times import seconds, span_of

ADDRESSES = [
    "path", "videopath", "filepath", "file", "filename", "videofile", "url", "videourl", "fileurl", "contenturl",
    "downloadurl", "uri", "link", "video", "source", "src", "paths", "files", "urls", "links", "videos",
]  # fmt: skip
SECONDS = ["", "s", "sec", "secs", "seconds"]
SPELLINGS = {
    "start": [
        f"{word}{unit}" for word in ("start", "starttime", "starttimestamp", "begin") for unit in [*SECONDS, "ms"]
    ],
    "end": [f"{word}{unit}" for word in ("end", "endtime", "endtimestamp", "stop") for unit in [*SECONDS, "ms"]],
    "duration": [f"duration{unit}" for unit in [*SECONDS, "ms"]],
    "caption": ["caption", "captions", "text", "prompt"],
    "licenceurl": ["licenceurl", "licenseurl"],
    "licence": ["licence", "license"],
    "title": ["title"],
    "creator": ["creator", "author"],
    "page_url": ["pageurl"],
    "attribution": ["attribution", "credit"],
    "subtitle_urls": ["subtitleurls"],
}
FACTS = {"title", "creator", "page_url", "attribution", "subtitle_urls"}


def _read(fields: Fields, media: Media) -> list[Row]:
    addresses, column = _columns(tuple(fields.columns))
    for name in addresses:
        if as_text(fields.get(name)):
            row = media.at(fields.text(name))
            break
    else:
        row = unusable("", "no video: the row names no path or URL")
    if "start" in column or "end" in column:
        row["span"] = _span(fields, column)
    if "caption" in column:
        row["captions"] = captions_in(fields.take(column["caption"]))
    if "licence" in column or "licenceurl" in column:
        name, url = fields.text(column.get("licence")), fields.text(column.get("licenceurl"))
        if stated := url or ("" if name.lower() == "unknown" else name):
            row["licence"] = stated
    if not FACTS.isdisjoint(column):
        row["facts"] = {fact: fields.text(name) for fact, name in column.items() if fact in FACTS}
    return [row]


def _span(fields: Fields, column: dict[str, str]) -> str:
    def time(meaning: str) -> float | None:
        found = seconds(fields.take(column.get(meaning)))
        return found / 1000 if found and column[meaning].endswith("ms") else found

    start, end = time("start"), time("end")
    if start is not None and "end" not in column and (duration := time("duration")):
        end = start + duration
    return span_of(start, end)


@lru_cache(256)
def _columns(names: tuple[str, ...]) -> tuple[list[str], dict[str, str]]:
    found = {meaning: name for meaning, spellings in SPELLINGS.items() for name in spellings[::-1] if name in names}
    return [name for name in ADDRESSES if name in names], found


LAYOUT = TableLayout("table", lambda names: not names.isdisjoint(ADDRESSES), _read)
