"""Adds what the sources said to the final tables, so that a licence follows every clip."""

from collections.abc import Container, Iterable

import pandas as pd

from reelsift.selection.spreadsheets import MADE_HERE
from reelsift.sources.metadata import LICENCE_COLUMNS, SPAN_FACTS, SPAN_KEY, span_facts, typed_extras, video_facts
from reelsift.storage.packs import PackFiles

OF_THE_VIDEO = ["title", "season", "episode", *LICENCE_COLUMNS, "attribution"]
METADATA_COLUMNS = [*OF_THE_VIDEO, "given_span", "is_whole", *SPAN_FACTS]


def with_source_metadata(
    packs: Iterable[PackFiles], videos: pd.DataFrame, clips: pd.DataFrame, published: list[str], bounded: Container[str]
) -> tuple[pd.DataFrame, pd.DataFrame, list[str]]:
    """The videos, the clips, and the names of the user's extra columns among the clips'."""
    sources, with_clips = dict(zip(videos["video_id"], videos["source"], strict=True)), set(clips["video_id"])
    facts, spans = [], [span_facts([])]
    for pack in packs:
        if rows := pack.source_rows():
            facts.append(video_facts({key: sources.pop(key) for key in {row["video_id"] for row in rows}}, rows))
            spans.append(span_facts(row for row in rows if row["video_id"] in with_clips))
    videos = videos.merge(pd.concat([*facts, video_facts(sources, [])]), how="left")
    own, extras = (pd.concat(tables, ignore_index=True) for tables in zip(*spans, strict=True))
    extras = typed_extras(extras[sorted(extras)], {*published, *clips, *METADATA_COLUMNS, *MADE_HERE}, bounded)
    clips = clips.merge(videos[["video_id", *OF_THE_VIDEO]], how="left", on="video_id")
    return videos, clips.merge(own.join(extras), how="left", on=SPAN_KEY), list(extras)
