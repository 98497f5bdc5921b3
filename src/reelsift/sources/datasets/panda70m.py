"""Panda-70M: a row for each YouTube video, with parallel lists that have an entry for each clip."""

from collections.abc import Iterator

from reelsift.sources.rows import Row
from reelsift.sources.tables.layout import Fields, TableLayout, as_list, captions_in, youtube
from reelsift.sources.tables.media import Media
from reelsift.sources.tables.times import span_of

LISTS = ("timestamp", "caption", "matchingscore", "desirablefiltering", "shotboundarydetection")


def _read(fields: Fields, media: Media) -> Iterator[Row]:
    video = str(fields.get("videoid"))
    where = media.named(video, url=fields.text("url") or youtube(video))
    lists = {fields.columns[name]: as_list(fields.take(name)) for name in LISTS if name in fields.columns}
    if len(set(map(len, lists.values()))) > 1:
        raise ValueError(f"its lists differ in length: {', '.join(f'{n} has {len(v)}' for n, v in lists.items())}")
    for entries in zip(*lists.values(), strict=True):
        own = dict(zip(lists, entries, strict=True))
        original = fields.original | own
        start, end = own.pop(fields.columns["timestamp"])
        captions = captions_in([own.pop(fields.columns["caption"])])
        yield {**where, "span": span_of(start, end), "captions": captions, "extras": own, "original": original}


LAYOUT = TableLayout("panda70m", lambda names: names >= {"videoid", "timestamp", "caption"}, _read)
