"""Youku-mPLUG's four subsets: a relative path, and a title or captions."""

from collections.abc import Iterator

from reelsift.sources.rows import Row
from reelsift.sources.tables.layout import Fields, TableLayout, captions_in
from reelsift.sources.tables.media import Media

FILES = ("videoidfile", "clipnamefile")


def _read(fields: Fields, media: Media) -> Iterator[Row]:
    path = next(fields.text(name) for name in (*FILES, "clipname", "videoid") if name in fields.columns)
    text = fields.take("goldencaption") or fields.take("caption") or fields.take("title")
    yield {**media.at(path), "captions": captions_in(text)}


def _fits(names: frozenset[str]) -> bool:
    return not names.isdisjoint(FILES) or names >= {"videoid", "goldencaption"} or names == {"clipname", "caption"}


LAYOUT = TableLayout("youku", _fits, _read)
