"""Perceptual hashes of the first, middle and last still."""

import cv2
import imagehash
import numpy as np
import PIL.Image

from reelsift.measures.view import ClipView, Measure


def _compute(clip: ClipView) -> tuple[str]:
    greys = (cv2.resize(clip.greys[index], (9, 8), interpolation=cv2.INTER_AREA) for index in (0, 3, -1))
    bits = [imagehash.dhash(PIL.Image.fromarray(grey)).hash for grey in greys]
    return (np.packbits(bits).tobytes().hex(),)


MEASURE = Measure({"dhash": str}, _compute)
