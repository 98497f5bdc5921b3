"""What broadcasters and web editors lay over and around a picture."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from training.scenes import HEIGHT, WIDTH, WORDS, overlay, shifted

Dressing = Callable[[np.ndarray, float], np.ndarray]  # From a frame and its time in seconds to the frame shown.


def panel(rng: Generator, texture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A layer and its mask: text on a strap, bare outlined text, or a small picture in a corner."""
    kind = rng.choice(["strap", "text", "sticker"], p=[0.4, 0.45, 0.15])
    mask = np.zeros((HEIGHT, WIDTH), np.float32)
    if kind == "sticker":
        width, height = rng.integers((14, 10), (45, 28))
        left, top = rng.choice([4, WIDTH - width - 4]), rng.choice([4, HEIGHT - height - 4])
        mask[top : top + height, left : left + width] = 1
        return texture, mask
    height = int(rng.integers(8, 26))
    top = int(rng.choice([HEIGHT - height - rng.integers(14), rng.integers(HEIGHT - height)], p=[0.7, 0.3]))
    letters = _letters(rng, top, height)
    if kind == "text":
        ink = np.full_like(texture, [(255, 255, 255), (255, 255, 255), (40, 230, 250)][rng.integers(3)])
        outline = cv2.dilate(letters, np.ones((3, 3))) * rng.random()
        return overlay(np.zeros_like(texture), ink, letters), np.maximum(letters, outline)
    left, right = rng.integers(0, 50, 2) * (rng.random() < 0.5)
    mask[top : top + height, left : WIDTH - right] = rng.choice([1, 1, 0.6])
    return _lettered(rng, letters), mask


def banner(rng: Generator, texture: np.ndarray) -> Dressing:
    """Bands of text that stay through every transition. One may scroll."""
    bottom, top = int(rng.integers(14, 42)), int(rng.integers(8, 24) * (rng.random() < 0.35))
    letters = _letters(rng, HEIGHT - bottom, bottom - 7) + _letters(rng, HEIGHT - 7, 7)
    layer = _lettered(rng, letters + _letters(rng, 0, top) if top else letters)
    mask = np.full((HEIGHT, WIDTH), rng.choice([1, 1, 1, 0.75]), np.float32)
    mask[top : HEIGHT - bottom] = 0
    speed = rng.choice([0, rng.uniform(10, 40)])

    def dress(frame: np.ndarray, seconds: float) -> np.ndarray:
        dressed = overlay(frame, layer, mask)
        dressed[-7:] = shifted(layer, np.array([-speed * seconds % (2 * WIDTH), 0]))[-7:]
        return dressed

    return dress


def box(rng: Generator, texture: np.ndarray) -> Dressing:
    """The picture in a window, on a card, a still or drifting photograph, or a blurred copy of itself."""
    is_upright = rng.random() < 0.3
    shares = (rng.uniform(0.3, 0.45), 1) if is_upright else rng.uniform(0.42, 0.85) * rng.uniform(0.85, 1.15, 2)
    width, height = int(WIDTH * shares[0]), int(HEIGHT * shares[1])
    left, top = (int(room * rng.choice([0.5, rng.random()])) for room in (WIDTH - width, HEIGHT - height))
    kind = rng.choice(["card", "still", "drifting", "blurred"], p=[0.35, 0.25, 0.2, 0.2])
    ground = _lettered(rng, _letters(rng, 2, 16) + _letters(rng, HEIGHT - 20, 18)) if kind == "card" else texture
    drift = rng.normal(0, 4, 2) * (kind == "drifting")

    def dress(frame: np.ndarray, seconds: float) -> np.ndarray:
        dressed = cv2.blur(frame, (21, 21)) if kind == "blurred" else shifted(ground, drift * seconds)
        dressed[top : top + height, left : left + width] = cv2.resize(frame, (width, height))
        return dressed

    return dress


def _letters(rng: Generator, top: int, height: int) -> np.ndarray:
    """A mask of centred lines of text within a band of rows."""
    mask, lines = np.zeros((HEIGHT, WIDTH), np.uint8), 1 + int(height > 14 and rng.random() < 0.6)
    scale = height / lines / 32
    for line in range(lines):
        text = " ".join(rng.choice(WORDS, rng.integers(1, 6)))
        (width, _), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_DUPLEX, scale, 1)
        origin = (WIDTH - width) // 2, int(top + (line + 0.8) * height / lines)
        cv2.putText(mask, text, origin, cv2.FONT_HERSHEY_DUPLEX, scale, 255, 1, cv2.LINE_AA)
    return mask.astype(np.float32) / 255


def _lettered(rng: Generator, letters: np.ndarray) -> np.ndarray:
    paper = np.full((HEIGHT, WIDTH, 3), [10, 245, rng.integers(0, 256, 3)][rng.choice([0, 1, 2, 2])], np.uint8)
    return overlay(paper, np.full_like(paper, 255 * (paper.mean() < 140)), letters.clip(0, 1))
