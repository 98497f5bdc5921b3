"""The table of exported clips that every format is written from."""

import re
from collections.abc import Mapping
from urllib.parse import parse_qs, urlsplit

import pandas as pd

from reelsift.config.export import Splits
from reelsift.export.splits import assign_splits

MUCH_SHORTENED = 0.75  # A caption of the whole clip may no longer fit a file that shows less of it than this.
TEXT_COLUMNS = [
    "caption", "speech", "frame_captions", "title", "licence", "licence_url", "licence_status", "attribution",
    "given_caption", "given_layout", "given_rows", "given_span",
]  # fmt: skip
CUT_COLUMNS = ["start_frame", "end_frame", "start_s", "end_s", "fps", "width", "height", "frames", "has_audio"]
MANIFEST_COLUMNS = [
    "clip_id", "split", "caption", "video_id", "source", *CUT_COLUMNS, "duration_s", "size_bytes", "sha256", "title",
    "licence", "licence_url", "licence_status", "attribution",
]  # fmt: skip


def samples_of(
    candidates: pd.DataFrame, cuts: pd.DataFrame, splits: Splits, captions: Mapping[str, str]
) -> pd.DataFrame:
    """`cuts` are the clips that have a file. `captions` replace those of the clips, by `clip_id`."""
    own = ["clip_id", "video_id", "source", "footage", *TEXT_COLUMNS, "is_whole", "start_s", "end_s"]
    clips = candidates.loc[candidates["verdict"] == "selected"].reindex(columns=own)
    samples = clips.rename(columns={"start_s": "clip_start_s", "end_s": "clip_end_s"}).merge(cuts, on="clip_id")
    samples = samples.astype(dict.fromkeys(TEXT_COLUMNS, "str")).fillna(dict.fromkeys(TEXT_COLUMNS, ""))
    again = samples["clip_id"].map(captions).astype("str")
    caption = again.fillna(samples["caption"])
    return samples.assign(
        split=assign_splits(samples, candidates, splits),
        source=samples["source"].map(shareable),
        caption=caption.map(one_line),
        has_new_caption=(caption != "") & (caption != samples["given_caption"]),
        has_stale_caption=again.isna() & (caption != "") & (samples["kept"] < MUCH_SHORTENED),
        is_whole=samples["is_whole"].isin([True]) & (samples["kept"] > 1 - 1e-6),
        duration_s=samples["end_s"] - samples["start_s"],
    )


def one_line(text: str) -> str:
    return " ".join(text.split())


def shareable(source: str) -> str:
    """An export gets passed on, so it names no local folder, and no password or signature in an address."""
    if not re.match(r"[a-z][a-z0-9+]*://", source):
        return source.rpartition("/")[2]
    url = urlsplit(source)
    watched = "".join(f"?v={value}" for value in parse_qs(url.query).get("v", [])[:1])
    return f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}{watched}"
