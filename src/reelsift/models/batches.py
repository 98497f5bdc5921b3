"""Feeding a model."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

import numpy as np

from reelsift.records import Image
from reelsift.video.pictures import decode_jpeg

Item = TypeVar("Item")


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def decode_rgb(jpeg: bytes) -> Image:
    return np.ascontiguousarray(decode_jpeg(jpeg)[..., ::-1])
