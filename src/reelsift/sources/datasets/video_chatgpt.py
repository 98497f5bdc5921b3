"""Video-ChatGPT's VideoInstruct: questions and answers about whole ActivityNet videos."""

from collections.abc import Iterator

from reelsift.sources.rows import Row
from reelsift.sources.tables.layout import Fields, TableLayout, captions_in, youtube
from reelsift.sources.tables.media import Media


def _read(fields: Fields, media: Media) -> Iterator[Row]:
    video = str(fields.get("videoid"))
    bare = video.removeprefix("v_")
    yield {**media.named(video, bare, url=youtube(bare)), "captions": captions_in(fields.take("a"))}


LAYOUT = TableLayout("video-chatgpt", lambda names: names >= {"q", "a", "videoid"}, _read)
