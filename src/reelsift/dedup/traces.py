"""A trace is a clip as a film of 20x12 grey pixels at three frames a second, without its black bars."""

import os
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from reelsift.records import STRIP_SIDE, Image
from reelsift.video.bars import Box

Indices = NDArray[np.intp]

WIDTH, HEIGHT = 20, 12
CELLS = WIDTH * HEIGHT


def make_trace(strip_jpeg: bytes, box: Box) -> Image:
    strip = np.asarray(cv2.imdecode(np.frombuffer(strip_jpeg, np.uint8), cv2.IMREAD_GRAYSCALE), np.float32)
    left, top, right, bottom = box
    # The strip is blurred, so a bar reaches a little further into it.
    inset = 0.7 / STRIP_SIDE
    rows = resampling(STRIP_SIDE, HEIGHT, top + inset * (top > 0), bottom - inset * (bottom < 1))
    columns = resampling(STRIP_SIDE, WIDTH, left + inset * (left > 0), right - inset * (right < 1))
    return np.rint(rows @ strip.reshape(-1, STRIP_SIDE, STRIP_SIDE) @ columns.T).astype(np.uint8).reshape(-1, CELLS)


def resampling(source: int, target: int, start: float, end: float) -> NDArray[np.float32]:
    """The matrix that smoothly maps the part of a line from `start` to `end`, as shares, onto `target` cells."""
    cell = (end - start) * source / target
    centres = start * source + (np.arange(target) + 0.5) * cell
    weights = np.exp(-(((np.arange(source) + 0.5 - centres[:, None]) / max(0.7 * cell, 0.6)) ** 2))
    weights[weights < 1e-4] = 0  # Denormal numbers would slow every product.
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)


@dataclass(frozen=True)
class Traces:
    """Where each clip's trace lies. Only those of clips with a near neighbour are ever read."""

    files: list[str]
    file_of: Indices
    offsets: Indices
    steps: Indices

    def read(self, clips: Indices) -> Image:
        """Shaped (clips, steps, cells), with zeros after each clip's end."""
        distinct, back = np.unique(clips, return_inverse=True)
        films = np.zeros((len(distinct), self.steps[distinct].max(), CELLS), np.uint8)
        places = zip(
            *(a[distinct].tolist() for a in (self.file_of, self.offsets, self.steps)), range(len(distinct)), strict=True
        )
        for file_index, group in groupby(sorted(places), key=lambda place: place[0]):
            with Path(self.files[file_index]).open("rb", buffering=0) as file:
                for _, offset, steps, row in group:
                    os.preadv(file.fileno(), [films[row, :steps].data], offset)
        return films[back]
