"""Black bars, and the shape of the picture inside them."""

import math

from reelsift.measures.measure import Measure, each_clip
from reelsift.records import BOX_COLUMNS
from reelsift.video.stored_clip import StoredClip

ASPECT_CLASSES = {
    "9:16": 9 / 16, "2:3": 2 / 3, "3:4": 3 / 4, "1:1": 1, "5:4": 5 / 4, "4:3": 4 / 3, "3:2": 3 / 2, "16:10": 1.6,
    "16:9": 16 / 9, "1.85:1": 1.85, "2:1": 2, "2.39:1": 2.39,
}  # fmt: skip


def _measure(clip: StoredClip) -> dict[str, object]:
    left, top, right, bottom = clip.box
    height, width = clip.stills[0].shape[:2]
    aspect = (right - left) * width / ((bottom - top) * height)
    misfit, name = min((abs(math.log(aspect / ratio)), name) for name, ratio in ASPECT_CLASSES.items())
    return {
        "black_bars": 1 - (right - left) * (bottom - top),
        **dict(zip(BOX_COLUMNS, clip.box, strict=True)),
        "aspect_ratio": aspect,
        "aspect_class": name if misfit < 0.1 else "other",
    }


MEASURE = Measure(
    name="framing",
    stage="score",
    columns={"black_bars": float, **dict.fromkeys(BOX_COLUMNS, float), "aspect_ratio": float, "aspect_class": str},
    run=each_clip(_measure),
)
