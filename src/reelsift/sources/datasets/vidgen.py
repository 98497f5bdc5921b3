"""VidGen-1M: clips that are already cut, and named by their id."""

from collections.abc import Iterator

from reelsift.sources.rows import Row
from reelsift.sources.tables.layout import Fields, TableLayout, captions_in
from reelsift.sources.tables.media import Media
from reelsift.sources.tables.plain import ADDRESSES


def _read(fields: Fields, media: Media) -> Iterator[Row]:
    yield {**media.named(str(fields.get("vid"))), "captions": captions_in(fields.take("caption"))}


LAYOUT = TableLayout("vidgen", lambda names: names >= {"vid", "caption"} and names.isdisjoint(ADDRESSES), _read)
