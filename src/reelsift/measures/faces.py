"""How many faces a clip shows, and how much of the frame they fill."""

from typing import Any

import numpy as np

from reelsift.config.settings import Settings
from reelsift.measures.face_finder import find_faces
from reelsift.measures.measure import Measure, each_clip
from reelsift.storage.scans import read_stills
from reelsift.video.pictures import decode_jpeg


def faces(settings: Settings) -> Measure:
    columns = {"faces": int, "face_area": float}
    return Measure("faces", "measure", 20, 0.7, columns, lambda bench, clips: each_clip(_measure, clips))


def _measure(clip: Any) -> dict[str, float]:
    counts, areas = [], []
    for still in map(decode_jpeg, read_stills(clip)):
        boxes = find_faces(still)
        counts.append(len(boxes))
        areas.append(sum((right - left) * (bottom - top) for left, top, right, bottom in boxes) / still[..., 0].size)
    # A face turns away now and then, and a false one rarely shows twice.
    count = sorted(counts)[-2]
    return {"faces": count, "face_area": float(np.mean(areas)) if count else 0.0}
