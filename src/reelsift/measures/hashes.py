"""Perceptual hashes of the first, middle and last still."""

import cv2
import imagehash
import numpy as np
import PIL.Image

from reelsift.measures.measure import Measure, each_clip
from reelsift.video.stored_clip import StoredClip


def _measure(clip: StoredClip) -> dict[str, str]:
    greys = (cv2.resize(clip.greys[index], (9, 8), interpolation=cv2.INTER_AREA) for index in (0, 3, -1))
    bits = [imagehash.dhash(PIL.Image.fromarray(grey)).hash for grey in greys]
    return {"dhash": np.packbits(bits).tobytes().hex()}


MEASURE = Measure(
    name="hashes",
    stage="score",
    columns={"dhash": str},
    run=each_clip(_measure),
)
