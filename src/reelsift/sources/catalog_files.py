"""catalog.csv and catalog.json: the videos that a run would take, and all that is known of them beforehand."""

import json
from itertools import islice
from pathlib import Path

import pandas as pd

from reelsift.config.settings import Settings
from reelsift.records import Video
from reelsift.sources.expand import all_sources, list_videos
from reelsift.sources.known_videos import KnownVideos
from reelsift.sources.listing import Listing
from reelsift.sources.metadata import video_facts
from reelsift.sources.rows import HINTS
from reelsift.storage.files import FORMAT_VERSION, atomic
from reelsift.storage.sheets import append_csv
from reelsift.storage.tables import printable

VIDEOS_AT_ONCE = 50_000


def write_catalog(settings: Settings, known: KnownVideos, refresh: bool) -> str:
    """Returns what to tell the user."""
    out = Path(settings.out)
    listing = list_videos(all_sources(settings), settings, known, refresh)
    remaining = iter(listing.videos.values())
    with (
        atomic(out / "catalog.csv") as csv_draft,
        atomic(out / "catalog.json") as json_draft,
        json_draft.open("w", encoding="utf-8") as file,
    ):
        file.write(f'{{"format_version": {FORMAT_VERSION}, "videos": [')
        while videos := list(islice(remaining, VIDEOS_AT_ONCE)):
            table, is_first = _table(listing, videos), not csv_draft.exists()
            append_csv(csv_draft, table)
            file.write(
                ("" if is_first else ",")
                + table.dropna(axis=1, how="all").to_json(orient="records", force_ascii=False)[1:-1]
            )
        file.write("]}\n")
    usable = [video.size_bytes for video in listing.videos.values() if video.status == "ok"]
    size = f" ({sum(usable) / 1e9:,.2f} GB)" if usable and all(usable) else ""
    others = len(listing.videos) - len(usable)
    return (
        f"{len(usable):,} videos{size}"
        + (f", and {others:,} left out with their cause" if others else "")
        + f": {out / 'catalog.csv'}"
    )


def _table(listing: Listing, videos: list[Video]) -> pd.DataFrame:
    stored = (row for video in videos for row in listing.rows.get(video.video_id, ()))
    rows = [json.loads(row) for row in stored if b'"facts":' in row or b'"licence":' in row]
    sources = {video.video_id: video.source if video.source.isascii() else printable(video.source) for video in videos}
    hints = {row["video_id"]: row["hints"] for row in rows if "hints" in row}
    table = video_facts(sources, rows)
    table.insert(1, "source", list(sources.values()))
    for name in ("status", "reason", "spans", "checksum"):
        table[name] = [getattr(video, name) for video in videos]
    table["size_bytes"] = pd.array([video.size_bytes or None for video in videos], "Int64")
    numbers = pd.DataFrame.from_dict(hints, "index", columns=HINTS).reindex(sources).astype("float64")
    return table.join(numbers.astype({"width": "Int64", "height": "Int64"}).reset_index(drop=True))
