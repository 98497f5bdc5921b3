"""Exposure, contrast and sharpness, on a scale of 0 to 255 grey levels."""

import cv2
import numpy as np

from reelsift.measures.view import ClipView, Measure


def _compute(clip: ClipView) -> tuple[float, float, float]:
    means, deviations = np.array([cv2.meanStdDev(grey) for grey in clip.greys]).reshape(-1, 2).T
    sharpness = [cv2.meanStdDev(cv2.Laplacian(grey, cv2.CV_16S))[1].item() ** 2 for grey in clip.greys]
    return float(means.mean()), float(np.median(deviations)), float(np.median(sharpness))


MEASURE = Measure({"brightness": float, "contrast": float, "sharpness": float}, _compute)
