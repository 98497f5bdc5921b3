"""Exposure, contrast and sharpness, on a scale of 0 to 255 grey levels."""

import cv2
import numpy as np

from reelsift.measures.measure import Measure, each_clip
from reelsift.video.stored_clip import StoredClip


def _measure(clip: StoredClip) -> dict[str, float]:
    means, deviations = np.array([cv2.meanStdDev(grey) for grey in clip.greys]).reshape(-1, 2).T
    sharpness = [cv2.meanStdDev(cv2.Laplacian(grey, cv2.CV_16S))[1].item() ** 2 for grey in clip.greys]
    return {
        "brightness": float(means.mean()),
        "contrast": float(np.median(deviations)),
        "sharpness": float(np.median(sharpness)),
    }


MEASURE = Measure(
    name="picture",
    stage="score",
    columns={"brightness": float, "contrast": float, "sharpness": float},
    run=each_clip(_measure),
)
