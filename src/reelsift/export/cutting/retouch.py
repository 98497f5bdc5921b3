"""Hiding faces and regions, and painting over watermarks."""

import math
from collections.abc import Iterable, Iterator, Sequence

import cv2
import numpy as np

from reelsift.config.export import Cutting
from reelsift.records import Image

Region = Sequence[float]  # Left, top, right, bottom, as shares of the frame.

CELLS = 4  # All that is left of a hidden face is this many colours each way, however large it was.
REGION_CELLS = 6
RIM = 3
INPAINT_SIDE = 96  # What is painted is smooth, so it can be worked out small.


def retouched(
    pictures: Iterable[Image], faces: Sequence[Sequence[Region]], removed: Sequence[Region], cutting: Cutting
) -> Iterator[Image]:
    """`faces` has the regions of each picture, or is empty."""
    for number, picture in enumerate(pictures):
        for region in removed:
            _paint_over(picture, region)
        for region in faces[number] if faces else ():
            _hide(picture[_slices(picture, region)], CELLS, smooth=cutting.faces == "blur")
        for region in cutting.pixelate:
            _hide(picture[_slices(picture, region)], REGION_CELLS, smooth=False)
        yield picture


def _slices(picture: Image, region: Region, rim: int = 0) -> tuple[slice, slice]:
    def covering(first: float, last: float, length: int) -> slice:
        return slice(max(0, math.floor(first * length) - rim), max(0, min(length, math.ceil(last * length) + rim)))

    left, top, right, bottom = region
    return covering(top, bottom, picture.shape[0]), covering(left, right, picture.shape[1])


def _hide(patch: Image, cells: int, smooth: bool) -> None:
    if patch.size:
        height, width = patch.shape[:2]
        grid = [max(1, round(cells * side / max(width, height))) for side in (width, height)]
        coarse = cv2.resize(patch, grid, interpolation=cv2.INTER_AREA)
        patch[:] = cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC if smooth else cv2.INTER_NEAREST)


def _paint_over(picture: Image, region: Region) -> None:
    """From the pixels around the region alone, so that nothing of the mark shows through."""
    height, width = picture[_slices(picture, region)].shape[:2]
    step = max(1, math.ceil(max(width, height) / INPAINT_SIDE))
    inner, outer = _slices(picture, region, RIM), _slices(picture, region, RIM + 4 * step)
    mask = np.zeros(picture.shape[:2], np.uint8)
    mask[inner] = 1
    patch, mask = picture[outer], mask[outer]
    small = np.ascontiguousarray(patch[::step, ::step] * (1 - mask[::step, ::step, None]))
    painted = cv2.inpaint(small, np.ascontiguousarray(mask[::step, ::step]), 3, cv2.INPAINT_NS)
    np.copyto(patch, cv2.resize(painted, patch.shape[1::-1]), where=mask[..., None] > 0)
