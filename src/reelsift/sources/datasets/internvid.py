"""InternVid: a row for each clip, with its times in the whole YouTube video."""

from collections.abc import Iterator

from reelsift.addresses import VIDEO_ENDINGS
from reelsift.sources.rows import Row
from reelsift.sources.tables.layout import Fields, TableLayout, captions_in, youtube
from reelsift.sources.tables.media import Media
from reelsift.sources.tables.times import span_of


def _read(fields: Fields, media: Media) -> Iterator[Row]:
    video = str(fields.get("youtubeid"))
    # Data-Juicer has its users put a path in place of the id.
    where = media.at(video) if video.lower().endswith(VIDEO_ENDINGS) else media.named(video, url=youtube(video))
    span = span_of(fields.take("starttimestamp"), fields.take("endtimestamp"))
    yield {**where, "span": span, "captions": captions_in(fields.take("caption"))}


LAYOUT = TableLayout("internvid", lambda names: names >= {"youtubeid", "starttimestamp", "endtimestamp"}, _read)
