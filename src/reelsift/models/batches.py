"""Feeding a model."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

import numpy as np

from reelsift.records import Image
from reelsift.video.pictures import decode_jpeg

Item = TypeVar("Item")
Prepared = TypeVar("Prepared")


def batched(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def prepared_batches(
    items: Iterable[Item], prepare: Callable[[Item], Prepared], size: int, threads: int
) -> Iterator[list[Prepared]]:
    """Batches of prepared items. Threads prepare the next batch while the caller works on this one."""
    remaining = iter(items)
    with ThreadPoolExecutor(threads) as pool:
        ahead = [pool.submit(prepare, item) for item in islice(remaining, size)]
        while ahead:
            ready, ahead = ahead, [pool.submit(prepare, item) for item in islice(remaining, size)]
            yield [item.result() for item in ready]


def decode_rgb(jpeg: bytes) -> Image:
    return np.ascontiguousarray(decode_jpeg(jpeg)[..., ::-1])
