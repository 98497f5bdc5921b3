"""What a measure has to offer, and the view of a clip that it gets."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from reelsift.measures.bars import Box, crop, picture_box
from reelsift.records import Image, Motion

WORKING_PIXELS = 256 * 144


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
        method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
        luma = np.array([[0.0722, 0.7152, 0.2126]])
        return [np.asarray(cv2.resize(cv2.transform(p, luma), size, interpolation=method), np.uint8) for p in pictures]


@dataclass(frozen=True)
class Measure:
    columns: dict[str, type]
    compute: Callable[[ClipView], tuple[object, ...]]  # One value for each column, in order.
