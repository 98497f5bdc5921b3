"""What a measure has to offer, and the view of a clip that it gets."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from reelsift.records import Image, Motion
from reelsift.video.bars import Box, crop, picture_box

WORKING_PIXELS = 256 * 144
REC_709 = np.array([[0.0722, 0.7152, 0.2126]])  # BGR


@dataclass
class ClipView:
    stills: list[Image]  # BGR, upright, with their bars.
    motion: Motion

    @cached_property
    def box(self) -> Box:
        return picture_box(self.stills)

    @cached_property
    def greys(self) -> list[Image]:
        """Rec. 709 luma of the picture without bars, at one area whatever the source's resolution."""
        pictures = [crop(still, self.box) for still in self.stills]
        height, width = pictures[0].shape[:2]
        scale = math.sqrt(WORKING_PIXELS / (width * height))
        size = max(3, round(width * scale)), max(3, round(height * scale))
        # Shrinking by area blurs more at some ratios than at others; a Gaussian of a set width does not.
        blur = math.sqrt(max((0.45 / scale) ** 2 - 1 / 12, 0.01))
        greys = (cv2.GaussianBlur(cv2.transform(picture, REC_709), (0, 0), blur) for picture in pictures)
        return [np.asarray(cv2.resize(grey, size, interpolation=cv2.INTER_CUBIC), np.uint8) for grey in greys]


@dataclass(frozen=True)
class Measure:
    columns: dict[str, type]
    compute: Callable[[ClipView], tuple[object, ...]]  # One value for each column, in order.
