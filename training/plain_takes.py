"""Real takes with frames dropped, and no camera or effect added.

In the edited set most jumps move the whole picture. These teach the hard ones, where only a subject moves, and what
sudden movements look like without a jump.
"""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from reelsift.video.shots.tiny import TINY_SIZE, halved
from training.footage import real_shots
from training.scenes import Look
from training.takes import HALF_SIZE, Take

FPS = 25
FRAMES = 130


def plain_takes(footage: Path, count: int) -> Iterator[Take]:
    shots = [shot for video in real_shots(footage, held_out=False) for shot in video if len(shot) >= 40]
    weights = np.sqrt([len(shot) for shot in shots])
    rng = np.random.default_rng(0)
    for _ in range(count):
        yield _plain_take(rng, shots[rng.choice(len(shots), p=weights / weights.sum())])


def _plain_take(rng: Generator, shot: np.ndarray) -> Take:
    cuts = np.sort(rng.choice(np.arange(6, FRAMES - 6, 6), rng.integers(0, 5), replace=False))
    numbers = _decoded(rng, cuts)
    dropped = np.append(0, np.exp(rng.uniform(np.log(0.5), np.log(5), len(cuts))) * FPS).cumsum()
    hold = rng.choice([1, 2, 3], p=[0.85, 0.1, 0.05])
    moments = (numbers + dropped[np.searchsorted(cuts, numbers, side="right")]) // hold * hold
    speed, last = rng.choice([1, 0.72, 1.25, 2], p=[0.6, 0.15, 0.1, 0.15]), len(shot) - 1
    indices = np.abs((rng.integers(2 * last) + speed * moments).astype(int) % (2 * last) - last)  # Back and forth.
    frames = _refilmed(rng, shot, indices)
    return Take(frames, numbers, FPS, np.column_stack([cuts, cuts]))


def _decoded(rng: Generator, cuts: np.ndarray) -> np.ndarray:
    """The frames that a decode would not skip. Near a cut, and where much happens, it often skips none."""
    gaps = [[1], [2], [1, 2, 2], [1, 2, 3], [3]][rng.choice(5, p=[0.3, 0.25, 0.3, 0.1, 0.05])]
    numbers = np.append(0, rng.choice(gaps, FRAMES).cumsum())
    busy = np.append(cuts[rng.random(len(cuts)) < 0.6], rng.integers(4, FRAMES, 3))
    numbers = np.union1d(numbers, (busy[:, None] - rng.integers(4, size=(len(busy), 1)) + np.arange(4)).ravel())
    return numbers[numbers < FRAMES]


def _refilmed(rng: Generator, shot: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """Tiny frames of a part of the picture, or of all of it from further off, with grain and perhaps flicker."""
    whole = np.array(shot.shape[2:0:-1])
    width, height = (whole * rng.choice([1, rng.uniform(0.4, 1)]) * [rng.choice([1, 1, 1, 0.4]), 1]).astype(int)
    x, y = rng.integers(whole - (width, height) + 1)
    size = (HALF_SIZE * rng.choice([1, rng.uniform(0.4, 1)], p=[0.7, 0.3])).astype(int)
    left, top = rng.integers(HALF_SIZE - size + 1)
    canvas = cv2.resize(shot[rng.integers(len(shot))], HALF_SIZE)
    look, frames = Look(rng), []
    look.is_cartoon = False
    for index in indices:
        canvas[top : top + size[1], left : left + size[0]] = cv2.resize(
            shot[index, y : y + height, x : x + width], size
        )
        frames.append(look.apply(halved(canvas)))
    flicker = rng.normal(1, rng.choice([0, rng.uniform(0.005, 0.05)], p=[0.8, 0.2]), (len(frames), 1, 1, 1))
    grain = rng.exponential(0.5) * rng.standard_normal((len(frames), *TINY_SIZE[::-1], 1), np.float32)
    return (np.array(frames) * flicker.astype(np.float32) + grain + 0.5).clip(0, 255).astype(np.uint8)
