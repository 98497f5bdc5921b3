"""The size of a clip's file, and the part of the source that fills it."""

import math
from dataclasses import dataclass

from reelsift.config.export import Cutting, bucket_size
from reelsift.video.bars import Box

Size = tuple[int, int]
SAME_ASPECT = 0.05
SLIGHT_ENLARGEMENT = 1.1


@dataclass(frozen=True)
class Geometry:
    crop: Box  # Of the upright source.
    scaled: Size
    size: Size  # Larger than `scaled` where the picture is padded.


def geometry_of(displayed: Size, picture: Box, cutting: Cutting) -> Geometry:
    left, top, right, bottom = picture
    width, height = displayed[0] * (right - left), displayed[1] * (bottom - top)
    size = _bucket(width, height, cutting) if cutting.buckets else _bounded(width, height, cutting)
    if cutting.fit == "stretch":
        return Geometry(picture, size, size)
    scales = size[0] / width, size[1] / height
    if cutting.fit == "pad":
        return Geometry(picture, (_even(width * min(scales)), _even(height * min(scales))), size)
    # Where only a few lines are too many, they go, and the rest is not resampled.
    is_trim = max(scales) <= 1 and min(width - size[0], height - size[1]) < cutting.multiple_of
    scale = 1 if is_trim else max(scales)
    spare_x, spare_y = (width - size[0] / scale) / displayed[0] / 2, (height - size[1] / scale) / displayed[1] / 2
    return Geometry((left + spare_x, top + spare_y, right - spare_x, bottom - spare_y), size, size)


def _even(length: float) -> int:
    return max(2, round(length / 2) * 2)


def _misfit(aspect: float, other: float) -> float:
    return abs(math.log(aspect / other))


def _bucket(width: float, height: float, cutting: Cutting) -> Size:
    """Of those nearest in aspect ratio, the largest that the picture fills, else the smallest."""
    sizes = sorted(map(bucket_size, cutting.buckets), key=math.prod)
    misfits = [_misfit(w / h, width / height) for w, h in sizes]
    near = [size for size, misfit in zip(sizes, misfits, strict=True) if misfit <= min(misfits) + SAME_ASPECT]
    filled = [(w, h) for w, h in near if max(w / width, h / height) <= SLIGHT_ENLARGEMENT]
    return filled[-1] if filled else near[0]


def _bounded(width: float, height: float, cutting: Cutting) -> Size:
    least, most = cutting.aspect_ratio.min or 0, cutting.aspect_ratio.max or math.inf
    own = width / height
    aspect = min(cutting.aspect_buckets or [min(max(own, least), most)], key=lambda other: _misfit(other, own))
    keeps_height = (aspect < own) == (cutting.fit == "crop")
    width, height = (height * aspect, height) if keeps_height else (width, width / aspect)

    (narrowest, widest), (lowest, highest) = cutting.side_range(cutting.width), cutting.side_range(cutting.height)
    scale = min(max(1, narrowest / width, lowest / height), widest / width, highest / height)
    step = cutting.multiple_of

    def choices(length: float, shortest: int, longest: int) -> list[int]:
        """The likeliest first: a picture that is not scaled anyway is not enlarged."""
        likeliest = (math.floor if scale == 1 else round)(length * scale / step + 1e-6)
        return [min(max((likeliest + more) * step, shortest), longest) for more in (0, -1, 1, -2, 2)]

    sizes = [(w, h) for h in choices(height, lowest, highest) for w in choices(width, narrowest, widest)]
    return min(sizes, key=lambda size: max(least - size[0] / size[1], size[0] / size[1] - most, 1e-9))
