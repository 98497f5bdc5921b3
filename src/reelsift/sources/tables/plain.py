"""Anyone's own table: a column of paths or URLs, and perhaps times, a caption and a licence."""

from functools import lru_cache

from reelsift.sources.rows import Row, unusable
from reelsift.sources.tables.layout import Fields, TableLayout, as_text, captions_in
from reelsift.sources.tables.media import Media
from reelsift.sources.tables.span_columns import span_columns, span_in

ADDRESSES = [
    "path", "videopath", "filepath", "file", "filename", "videofile", "url", "videourl", "fileurl", "contenturl",
    "downloadurl", "uri", "link", "video", "source", "src", "paths", "files", "urls", "links", "videos",
]  # fmt: skip
SPELLINGS = {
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
    names = tuple(fields.columns)
    addresses, column = _columns(names)
    for name in addresses:
        if as_text(fields.get(name)):
            row = media.at(fields.text(name))
            break
    else:
        row = unusable("", "no video: the row names no path or URL")
    if of_span := span_columns(names):
        row["span"] = span_in(fields, of_span)
    if "caption" in column:
        row["captions"] = captions_in(fields.take(column["caption"]))
    if "licence" in column or "licenceurl" in column:
        name, url = fields.text(column.get("licence")), fields.text(column.get("licenceurl"))
        if stated := url or ("" if name.lower() == "unknown" else name):
            row["licence"] = stated
    if not FACTS.isdisjoint(column):
        row["facts"] = {fact: fields.text(name) for fact, name in column.items() if fact in FACTS}
    return [row]


@lru_cache(256)
def _columns(names: tuple[str, ...]) -> tuple[list[str], dict[str, str]]:
    """Returns the columns that may name the video, and for each other meaning the first spelling that is there."""
    found: dict[str, str] = {}
    for meaning, spellings in SPELLINGS.items():
        if present := [name for name in spellings if name in names]:
            found[meaning] = present[0]
    return [name for name in ADDRESSES if name in names], found


LAYOUT = TableLayout("table", lambda names: not names.isdisjoint(ADDRESSES), _read)
