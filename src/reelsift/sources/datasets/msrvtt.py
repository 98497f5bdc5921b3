"""MSR-VTT: official, flat, or the retrieval test list. Its files are already cut; its times are for the URLs."""

from collections.abc import Iterator
from typing import Any

from reelsift.errors import ReelsiftError
from reelsift.sources.rows import Row
from reelsift.sources.tables.layout import Fields, TableLayout, captions_in
from reelsift.sources.tables.media import Media
from reelsift.sources.tables.times import span_of


def flattened(document: dict[str, Any]) -> list[dict[str, Any]]:
    """The official file as a row for each sentence, and one for each video that has none."""
    try:
        videos = {video["video_id"]: video for video in document["videos"]}
        rows = [sentence | videos.get(sentence["video_id"], {}) for sentence in document["sentences"]]
    except (KeyError, TypeError):
        raise ReelsiftError("each of MSR-VTT's `videos` and `sentences` must be an object with a video_id") from None
    described = {row["video_id"] for row in rows}
    return rows + [video for name, video in videos.items() if name not in described]


def _read(fields: Fields, media: Media) -> Iterator[Row]:
    url = fields.get("url")
    row = media.named(str(fields.get("videoid")).removesuffix(".mp4"), url=url)
    if url and not media.is_given:
        row["span"] = span_of(fields.take("starttime"), fields.take("endtime"))
    yield {**row, "captions": captions_in(fields.take("caption") or fields.take("sentence"))}


def _fits(names: frozenset[str]) -> bool:
    is_flat = names >= {"videoid", "url", "starttime", "endtime", "category", "split"}
    return is_flat or names >= {"videoid", "vidkey", "sentence"} or names == {"senid", "videoid", "caption"}


LAYOUT = TableLayout("msrvtt", _fits, _read)
