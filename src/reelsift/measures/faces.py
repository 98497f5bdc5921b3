"""How many faces a clip shows, and how much of the frame they fill."""

import numpy as np

from reelsift.config.settings import Settings
from reelsift.measures.face_finder import find_faces
from reelsift.measures.measure import Measure, each_clip
from reelsift.video.stored_clip import StoredClip


def faces(settings: Settings) -> Measure:
    return Measure(
        name="faces",
        stage="measure",
        rank=20,
        seconds_per_clip=0.7,
        columns={"faces": int, "face_area": float},
        run=each_clip(_measure),
    )


def _measure(clip: StoredClip) -> dict[str, float]:
    counts, areas = [], []
    for still in clip.stills:
        boxes = find_faces(still)
        counts.append(len(boxes))
        areas.append(sum((right - left) * (bottom - top) for left, top, right, bottom in boxes) / still[..., 0].size)
    # A face turns away now and then, and a false one rarely shows twice.
    count = sorted(counts)[-2]
    return {"faces": count, "face_area": float(np.mean(areas)) if count else 0.0}
