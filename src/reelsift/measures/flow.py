"""The series of motion that split took, for those who train on them."""

import json
import math
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import pyarrow.compute as pc

from reelsift.config.settings import Settings
from reelsift.measures.measure import Measure, Workbench, digest_of
from reelsift.models.request import ModelReply
from reelsift.storage.tables import read_table

SERIES = ("gap_s", "corner_flow", "dense_flow", "pan", "tilt", "zoom")


def optical_flow(settings: Settings) -> Measure:
    return Measure(
        "optical_flow", "measure", 0, 0.001, {"optical_flow": str}, _run,
        subject=lambda clips: digest_of(clips["frames_key"], clips["clip_id"]),
    )  # fmt: skip


def _run(bench: Workbench, clips: pd.DataFrame) -> Iterator[ModelReply]:
    for frames_file, rows in clips.groupby("frames_file"):
        keys = dict(zip(rows["clip_id"], rows["key"], strict=True))
        for clip in pc.list_flatten(read_table(Path(frames_file).with_suffix(".parquet"), ["clips"])["clips"]):
            if key := keys.get(clip["clip_id"].as_py()):
                motion = clip["motion"].as_py()
                series = {name: [_rounded(value) for value in motion[name]] for name in SERIES}
                yield ModelReply(key, {"optical_flow": json.dumps(series, separators=(",", ":"))})


def _rounded(value: float | None) -> float | None:
    return None if value is None or math.isnan(value) else round(value, 3)
