"""Single shots for the edited set: real footage or layered photographs, refilmed with a random camera and look."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

WIDTH, HEIGHT = 192, 108
WORDS = ["THE", "END", "Directed by", "Chapter", "NIGHT", "in cinemas", "Summer", "a film about", "RETURN", "1984"]


@dataclass(frozen=True)
class Material:
    videos: list[list[np.ndarray]]
    photos: list[np.ndarray]

    def pick(self, rng: Generator) -> list[np.ndarray]:
        """The shots of one video, or one photograph as a shot of one frame."""
        if rng.random() < 0.35:
            return [self.photos[rng.integers(len(self.photos))][None]]
        weights = np.sqrt([len(shots) for shots in self.videos])
        return self.videos[rng.choice(len(self.videos), p=weights / weights.sum())]

    def texture(self, rng: Generator) -> np.ndarray:
        shots = self.pick(rng)
        shot = shots[rng.integers(len(shots))]
        return cv2.resize(shot[rng.integers(len(shot))], (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)


@dataclass(frozen=True)
class Framing:
    zoom: float
    x: float
    y: float
    flipped: bool

    @classmethod
    def random(cls, rng: Generator) -> "Framing":
        return cls(1 + rng.exponential(0.45) * (rng.random() < 0.7), *rng.uniform(-1, 1, 2), rng.random() < 0.5)


class Look:
    """A colour grade, shared by the shots of one scene."""

    def __init__(self, rng: Generator) -> None:
        mixing = np.eye(3)[rng.permutation(3)] if rng.random() < 0.3 else np.eye(3)
        saturation = 0 if rng.random() < 0.15 else rng.uniform(0.4, 1.4)
        self.mixing = saturation * mixing + (1 - saturation) / 3
        low, high = 0.0, rng.uniform(0.8, 1.2)
        kind = rng.random()
        if kind < 0.18:  # Night.
            high = rng.uniform(0.15, 0.5)
        elif kind < 0.28:  # Haze or snow.
            low = rng.uniform(0.2, 0.6)
        levels = np.linspace(0, 1, 256)[:, None]
        if 0.28 <= kind < 0.4:  # A lit stage: most of the picture is black.
            levels = np.clip((levels - rng.uniform(0.2, 0.4)) * 1.7, 0, 1)
        curve = low + (high - low) * levels ** np.exp(rng.normal(0, 0.25)) * np.exp(rng.normal(0, 0.08 * saturation, 3))
        self.curve = (255 * curve).clip(0, 255).astype(np.uint8)[:, None]
        self.is_cartoon = rng.random() < 0.2

    def apply(self, frame: np.ndarray) -> np.ndarray:
        if self.is_cartoon:
            frame = cv2.medianBlur(frame, 5) // 40 * 40 + 15
        return cv2.LUT(cv2.transform(frame, self.mixing), self.curve)


def wander(rng: Generator, frames: int, period: float, dimensions: int = 2) -> np.ndarray:
    """Smooth noise of about unit size."""
    knots = rng.normal(size=(int(frames / period) + 3, dimensions)).astype(np.float32)
    return cv2.resize(knots, (dimensions, int(len(knots) * period) + 1), interpolation=cv2.INTER_CUBIC)[:frames]


def camera_path(rng: Generator, frames: int, fps: float) -> np.ndarray:
    """For each frame: x and y in frame widths, log zoom, and roll in degrees."""
    time = np.arange(frames)[:, None] / fps
    path = np.zeros((frames, 4))
    if rng.random() < 0.4:
        path += time * rng.normal(0, [0.12, 0.04, 0.06, 1]) * rng.exponential(1)
    if rng.random() < 0.3:
        path += wander(rng, frames, fps * rng.uniform(0.4, 1.5), 4) * [0.08, 0.04, 0.06, 2] * rng.exponential(1)
    if rng.random() < 0.15:
        path += wander(rng, frames, max(1.5, fps / 8), 4) * [0.012, 0.012, 0.003, 0.6] * rng.exponential(1)
    if rng.random() < 0.1:  # A whip pan or a crash zoom.
        progress = 1 / (1 + np.exp(np.clip((rng.uniform(0, frames / fps) - time) / rng.uniform(0.04, 0.12), -30, 30)))
        path += progress * (rng.normal(0, [1.2, 0.25, 0, 3]) if rng.random() < 0.7 else [0, 0, rng.uniform(0.4, 1), 0])
    path[:, 2] = (path[:, 2] - path[:, 2].min()).clip(max=1.3)
    return path


def film(
    rng: Generator,
    source: np.ndarray,
    framing: Framing,
    kept: np.ndarray,
    fps: float,
    sweeps: bool = False,
    speed: float | None = None,
) -> list[np.ndarray]:
    """The frames of a take whose numbers are in `kept`. `speed` is in frames of the source, and random if not given.

    With `sweeps`, a tight frame whips from side to side of the picture, onto things that it has not shown.
    """
    frames = kept[-1] + 1
    speed = speed or np.exp(rng.normal(0, 0.4)) * 25 / fps * rng.choice([1, -1], p=[0.8, 0.2])
    last = max(len(source) - 1, 1)
    indices = np.abs((rng.uniform(0, last) + speed * np.arange(frames) + last) % (2 * last) - last).astype(int)
    height, width = source.shape[1:3]
    fit = max(WIDTH / width, HEIGHT / height) * framing.zoom
    centre = np.array([width + framing.x * (width - WIDTH / fit), height + framing.y * (height - HEIGHT / fit)]) / 2
    path = camera_path(rng, frames, fps)
    shutter = 0.5
    if sweeps:
        fit *= rng.uniform(2, 4.5) / framing.zoom
        centre, shutter = np.array([width, height]) / 2, rng.choice([0, 0.25, 0.5])
        reach = (
            (np.array([width, height]) * fit - (WIDTH, HEIGHT)) / WIDTH * [1, rng.uniform(-1, 1)] * rng.choice([-1, 1])
        )
        turn = np.tanh((np.arange(frames) - rng.uniform(0.2, 0.8) * frames) / fps / np.exp(rng.uniform(-2.3, -0.5)))
        path[:, :2] = path[:, :2] / 4 + turn[:, None] * reach / 2
    shot = []
    velocity = np.gradient(path[:, :2], axis=0)
    for index, (x, y, zoom, roll), (dx, dy) in zip(indices[kept], path[kept], velocity[kept], strict=True):
        aim = centre + np.array([x, y]) * WIDTH / fit
        matrix = cv2.getRotationMatrix2D(aim, roll, fit * np.exp(zoom))
        matrix[:, 2] += np.array([WIDTH, HEIGHT]) / 2 - aim
        frame = cv2.warpAffine(source[index % len(source)], matrix, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REFLECT)
        smear = 1 + int(abs(dx) * WIDTH * shutter), 1 + int(abs(dy) * WIDTH * shutter)
        frame = cv2.blur(frame, smear) if smear != (1, 1) else frame
        shot.append(cv2.flip(frame, 1) if framing.flipped else frame)
    return shot


def blob(centre: np.ndarray, radii: np.ndarray, softness: int) -> np.ndarray:
    mask = np.zeros((HEIGHT, WIDTH), np.float32)
    cv2.ellipse(mask, tuple(int(v) for v in centre), tuple(int(abs(v)) + 1 for v in radii), 0, 0, 360, 1, -1)
    return cv2.blur(mask, (softness, softness))


def overlay(frame: np.ndarray, layer: np.ndarray, mask: np.ndarray) -> np.ndarray:
    weights = mask.astype(np.float32, copy=False)
    return cv2.blendLinear(layer, frame, weights, 1 - weights)


def shifted(texture: np.ndarray, offset: np.ndarray) -> np.ndarray:
    matrix = np.array([[1, 0, offset[0]], [0, 1, offset[1]]], np.float32)
    return cv2.warpAffine(texture, matrix, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REFLECT)


def add_actor(rng: Generator, shot: list[np.ndarray], texture: np.ndarray, kept: np.ndarray, fps: float) -> None:
    moves = wander(rng, kept[-1] + 1, max(2, fps * rng.uniform(0.3, 2)), 4) * rng.exponential(1)
    home, size = rng.uniform((20, 30), (WIDTH - 20, HEIGHT)), rng.uniform((10, 20), (45, 60))
    for index, move in enumerate(moves[kept]):
        centre = home + move[:2] * (18, 6)
        shot[index] = overlay(shot[index], shifted(texture, centre), blob(centre, size * (1 + 0.1 * move[2:]), 2))


def write(rng: Generator, lines: int, height: int = HEIGHT, scale: float = 0) -> np.ndarray:
    """A mask of centred text."""
    mask, scale = np.zeros((height, WIDTH), np.uint8), scale or rng.uniform(0.35, 0.8)
    for line in range(lines):
        text = " ".join(rng.choice(WORDS, rng.integers(1, 3)))
        (width, _), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_DUPLEX, scale, 1)
        origin = (WIDTH - width) // 2, int(height / 2 + (line + 0.8 - lines / 2) * 34 * scale)
        cv2.putText(mask, text, origin, cv2.FONT_HERSHEY_DUPLEX, scale, 255, 1, cv2.LINE_AA)
    return mask.astype(np.float32) / 255


def title_card(rng: Generator, frames: int, fps: float) -> list[np.ndarray]:
    paper = np.full((HEIGHT, WIDTH, 3), [0, 0, 0, 255, rng.integers(0, 256, 3)][rng.integers(5)], np.uint8)
    ink = ((255 - paper) * rng.uniform(0.3, 1, 3)).astype(np.uint8)
    if rng.random() < 0.2:
        roll, speed = write(rng, 60, HEIGHT * 6, 0.35), rng.uniform(8, 30) / fps
        return [overlay(paper, ink, np.roll(roll, -int(speed * n), axis=0)[:HEIGHT]) for n in range(frames)]
    card, growth = overlay(paper, ink, write(rng, rng.integers(1, 4))), rng.choice([0, 0.04]) / fps
    zooms = (cv2.getRotationMatrix2D((WIDTH / 2, HEIGHT / 2), 0, 1 + growth * n) for n in range(frames))
    return [cv2.warpAffine(card, zoom, (WIDTH, HEIGHT)) for zoom in zooms]
