"""The selected clips of a pack as a table of orders for the cutter, and the files that the store has for them."""

import json
from dataclasses import asdict, replace
from typing import Any

import pandas as pd
import pyarrow as pa

from reelsift.config.export import Cutting, Export
from reelsift.config.settings import Settings
from reelsift.export.records import Cut, Order
from reelsift.export.samples import MUCH_SHORTENED
from reelsift.export.store import Store
from reelsift.measures.captions import caption
from reelsift.measures.registry import measures_of
from reelsift.records import BOX_COLUMNS
from reelsift.storage.scans import arrow_type
from reelsift.storage.tables import table_of

SPAN_COLUMNS = ["clip_id", "start_frame", "end_frame", "start_s", "end_s"]
# What an order takes from clips.parquet. It also has `experiment`, and `stored_as`: its name in the store.
ORDER_COLUMNS = [
    *SPAN_COLUMNS, "video_id", *BOX_COLUMNS, "overlays", "camera_motion", "camera_direction", "caption_is_edited",
]  # fmt: skip
CUT_SCHEMA = pa.schema(arrow_type(Cut))


def order_of(clip: dict[str, Any], cutting: Cutting) -> Order:
    order = Order(*(clip[column] for column in SPAN_COLUMNS))
    if cutting.crop_bars:
        order = replace(order, picture=tuple(clip[column] for column in BOX_COLUMNS))
    if cutting.remove_overlays and isinstance(clip["overlays"], str):
        order = replace(order, overlays=json.loads(clip["overlays"] or "[]"))
    return order


def lacks_stills(cut: Cut, export: Export) -> bool:
    """A file needs stills of its own to be captioned again, and for the formats that hold frames."""
    return bool(cut.file) and not cut.frames_key and (cut.kept < MUCH_SHORTENED or export.needs_stills)


def as_table(cuts: list[Cut]) -> pd.DataFrame:
    return table_of([asdict(cut) for cut in cuts], CUT_SCHEMA).to_pandas()


def captions_again(settings: Settings) -> bool:
    """Whether a captioned clip's file may show much less than the clip."""
    cutting, clips = settings.export.cutting, settings.clips
    is_fitted = (0, clips.frames) == cutting.frame_form and clips.fps == cutting.fps and not clips.whole
    may_shorten = cutting.codec == "copy" or (cutting.frames is not None and not is_fitted)
    return may_shorten and any(measure.name == "caption" for measure in measures_of(settings))


def shortened_clips(orders: pd.DataFrame, store: Store, settings: Settings) -> pd.DataFrame:
    """Those of one experiment's orders whose file needs a caption of its own, with its stills and their `key`.

    A caption that a person wrote stands.
    """
    orders = orders[~orders["caption_is_edited"]]
    cuts = filter(None, map(store.get, orders["stored_as"]))
    clips = as_table([cut for cut in cuts if cut.frames_key and cut.kept < MUCH_SHORTENED])
    clips = clips.merge(orders[["clip_id", "video_id", "camera_motion", "camera_direction"]])
    clips = clips.assign(frames_file=[str(store.stills_file(file)) for file in clips["file"]], frames_offset=0)
    return clips.assign(key=caption(settings).keys(clips))
