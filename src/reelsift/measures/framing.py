"""Black bars, and the shape of the picture inside them."""

import math

from reelsift.measures.view import ClipView, Measure

BOX_COLUMNS = ["crop_left", "crop_top", "crop_right", "crop_bottom"]
ASPECT_CLASSES = {
    "9:16": 9 / 16, "2:3": 2 / 3, "3:4": 3 / 4, "1:1": 1, "5:4": 5 / 4, "4:3": 4 / 3, "3:2": 3 / 2, "16:10": 1.6,
    "16:9": 16 / 9, "1.85:1": 1.85, "2:1": 2, "2.39:1": 2.39,
}  # fmt: skip


def _compute(clip: ClipView) -> tuple[object, ...]:
    left, top, right, bottom = clip.box
    height, width = clip.stills[0].shape[:2]
    aspect = (right - left) * width / ((bottom - top) * height)
    misfit, name = min((abs(math.log(aspect / ratio)), name) for name, ratio in ASPECT_CLASSES.items())
    return 1 - (right - left) * (bottom - top), *clip.box, aspect, name if misfit < 0.1 else "other"


MEASURE = Measure(
    {"black_bars": float, **dict.fromkeys(BOX_COLUMNS, float), "aspect_ratio": float, "aspect_class": str}, _compute
)
