"""The series of motion that split took, for those who train on them."""

import json
import math

from reelsift.config.settings import Settings
from reelsift.measures.columns import digest_of
from reelsift.measures.measure import Measure, each_clip
from reelsift.video.stored_clip import StoredClip

SERIES = ("gap_s", "corner_flow", "dense_flow", "pan", "tilt", "zoom")


def optical_flow(settings: Settings) -> Measure:
    return Measure(
        name="optical_flow",
        stage="measure",
        rank=0,
        seconds_per_clip=0.001,
        columns={"optical_flow": str},
        run=each_clip(_measure),
        keys=lambda clips: digest_of(clips["frames_key"], clips["clip_id"]),
    )


def _measure(clip: StoredClip) -> dict[str, str]:
    series = {name: [_rounded(value) for value in getattr(clip.motion, name)] for name in SERIES}
    return {"optical_flow": json.dumps(series, separators=(",", ":"))}


def _rounded(value: float | None) -> float | None:
    return None if value is None or math.isnan(value) else round(value, 3)
