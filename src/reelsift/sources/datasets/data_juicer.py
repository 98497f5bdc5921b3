"""Data-Juicer's JSONL: the n-th video token of the text stands for the n-th path, and its chunk describes it."""

import re
from collections.abc import Iterator

from reelsift.sources.rows import Row
from reelsift.sources.tables.layout import Fields, TableLayout, captions_in
from reelsift.sources.tables.media import Media

VIDEO, END_OF_CHUNK = "<__dj__video>", "<|__dj__eoc|>"
TOKEN = re.compile(r"\s*<__dj__\w+>\s*")


def _read(fields: Fields, media: Media) -> Iterator[Row]:
    text, paths = fields.text("text"), captions_in(fields.take("videos"))
    chunks = [chunk for chunk in text.split(END_OF_CHUNK) for _ in range(chunk.count(VIDEO))]
    chunks = chunks or [text.replace(END_OF_CHUNK, " ")] * len(paths)
    for place, path in enumerate(paths):
        yield {**media.at(path), "captions": captions_in([TOKEN.sub(" ", c) for c in chunks[place : place + 1]])}


LAYOUT = TableLayout("data-juicer", lambda names: names >= {"videos", "text"}, _read)
