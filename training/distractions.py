"""Things that happen within a shot and look like a transition. Each changes a shot in place."""

import cv2
import numpy as np
from numpy.random import Generator

from training.graphics import panel
from training.scenes import HEIGHT, WIDTH, blob, overlay, shifted, wander, write


def _moments(rng: Generator, shot: list[np.ndarray], frames: float) -> list[tuple[int, float]]:
    """A random stretch away from the shot's ends: each frame's index, and its progress from 0 to 1."""
    length = max(1, min(round(frames), len(shot) - 8))
    start = rng.integers(4, len(shot) - length - 3)
    return [(start + step, (step + 0.5) / length) for step in range(length)]


def flash(rng: Generator, shot: list[np.ndarray], texture: np.ndarray, fps: float) -> None:
    for _ in range(rng.choice([1, 1, 2, 6])):
        gain, glare = rng.uniform(0.3, 2.5), rng.uniform(0, 200) * (rng.random() < 0.6)
        reach = blob(rng.uniform(0, (WIDTH, HEIGHT)), rng.uniform(30, 260, 2), 41)
        for index, progress in _moments(rng, shot, rng.uniform(0.03, 0.17) * fps):
            lit = cv2.convertScaleAbs(shot[index], alpha=1 + gain * (1.3 - progress), beta=glare * (1.3 - progress))
            shot[index] = overlay(shot[index], lit, reach)


def explosion(rng: Generator, shot: list[np.ndarray], texture: np.ndarray, fps: float) -> None:
    centre, size = rng.uniform(0, (WIDTH, HEIGHT)), rng.uniform(30, 120)
    fire = cv2.applyColorMap(cv2.equalizeHist(cv2.cvtColor(texture, cv2.COLOR_BGR2GRAY)) // 2 + 128, cv2.COLORMAP_HOT)
    for index, progress in _moments(rng, shot, rng.uniform(0.3, 1.5) * fps):
        billows = cv2.warpAffine(
            fire,
            cv2.getRotationMatrix2D(centre, 25 * progress, 1 + 2 * progress),
            (WIDTH, HEIGHT),
            borderMode=cv2.BORDER_REFLECT,
        )
        mask = blob(centre + rng.normal(0, 3, 2), size * progress**0.3 * rng.uniform(0.9, 1.1, 2), 15) * min(
            1, 2 - 2 * progress
        )
        shot[index] = overlay(cv2.convertScaleAbs(shot[index], alpha=1 + 0.6 * (1 - progress)), billows, mask)


def passer_by(rng: Generator, shot: list[np.ndarray], texture: np.ndarray, fps: float) -> None:
    coat = cv2.convertScaleAbs(cv2.blur(texture, (rng.integers(1, 15),) * 2), alpha=rng.uniform(0.15, 1))
    radii, side, softness = rng.uniform((25, 70), (110, 220)), rng.choice([-1, 1]), int(rng.integers(3, 20))
    for index, progress in _moments(rng, shot, rng.uniform(0.3, 1.3) * fps):
        centre = np.array(
            [WIDTH / 2 + side * (2 * progress - 1) * (WIDTH / 2 + radii[0]), 70 + 8 * np.sin(9 * progress)]
        )
        shot[index] = overlay(shot[index], shifted(coat, centre), blob(centre, radii, softness))


def exposure_swing(rng: Generator, shot: list[np.ndarray], texture: np.ndarray, fps: float) -> None:
    gains, change = np.ones(len(shot)), np.exp(rng.uniform(-0.65, 0.7))
    returns = rng.random() < 0.5
    for index, progress in _moments(rng, shot, rng.uniform(0.1, 2) * fps):
        gains[index:] = change ** (np.sin(np.pi * progress) if returns else progress)
    shot[:] = [cv2.convertScaleAbs(frame, alpha=gain) for frame, gain in zip(shot, gains, strict=True)]


def flicker(rng: Generator, shot: list[np.ndarray], texture: np.ndarray, fps: float) -> None:
    """Old film, or coloured stage lights."""
    if rng.random() < 0.5:
        gains = np.exp(rng.normal(0, rng.uniform(0.02, 0.1), (len(shot), 1))).repeat(3, axis=1)
    else:
        gains = np.exp(0.3 * wander(rng, len(shot), max(2, fps * rng.uniform(0.15, 0.8)), 3))
    shot[:] = [cv2.transform(frame, np.diag(gain)) for frame, gain in zip(shot, gains, strict=True)]


def focus_pull(rng: Generator, shot: list[np.ndarray], texture: np.ndarray, fps: float) -> None:
    blur = rng.uniform(1, 3.5)
    for index, progress in _moments(rng, shot, rng.uniform(0.5, 2) * fps):
        shot[index] = cv2.GaussianBlur(shot[index], (0, 0), 0.1 + blur * np.sin(np.pi * progress))


def caption(rng: Generator, shot: list[np.ndarray], texture: np.ndarray, fps: float) -> None:
    mask, ink = (
        np.roll(write(rng, rng.integers(1, 3), scale=0.4), rng.choice([0, 38, 38]), axis=0),
        np.full_like(texture, 255),
    )
    ramp = rng.choice([4, 1000])
    for index, progress in _moments(rng, shot, rng.uniform(1, 3) * fps):
        shot[index] = overlay(shot[index], ink, mask * min(1, ramp * min(progress, 1 - progress)))


def lamp(rng: Generator, shot: list[np.ndarray], texture: np.ndarray, fps: float) -> None:
    """A light goes on or off at once, on part of the scene or all of it, and may blink."""
    gains = np.exp(rng.normal(0, 0.5) + rng.normal(0, rng.choice([0.03, 0.35]), 3))
    light = np.column_stack([np.diag(gains), gains * rng.exponential(15) * (rng.random() < 0.5)])
    size = np.exp(rng.uniform(2.3, 5.7)) * rng.uniform(0.6, 1.4, 2)
    reach = blob(rng.uniform(0, (WIDTH, HEIGHT)), size, int(rng.integers(3, 50)))
    if rng.random() < 0.4:  # It falls on some surfaces only.
        grey = cv2.blur(cv2.cvtColor(shot[len(shot) // 2], cv2.COLOR_BGR2GRAY), (5, 5))
        reach = reach * cv2.blur((grey > np.median(grey)).astype(np.float32), (5, 5))
    for _ in range(rng.choice([1, 1, 3])):
        for index, _ in _moments(rng, shot, np.exp(rng.uniform(-2.5, 0.7)) * fps):
            shot[index] = overlay(shot[index], cv2.transform(shot[index], light), reach)


def worn_film(rng: Generator, shot: list[np.ndarray], texture: np.ndarray, fps: float) -> None:
    """Splices, at which the picture hops in the gate and changes density, and blotches on single frames."""
    for _ in range(rng.integers(1, 4)):
        hop, gain = rng.normal(0, (0.7, 2)), np.exp(rng.normal(0, 0.12))
        for index, _ in _moments(rng, shot, rng.choice([1, 2, 3, fps])):
            shot[index] = cv2.convertScaleAbs(shifted(shot[index], hop), alpha=gain)
    for index in rng.integers(len(shot), size=rng.integers(5)):
        radii = rng.uniform(2, 25, 2) if rng.random() < 0.6 else np.array([WIDTH * 2, rng.uniform(1, 8)])
        blotch = blob(rng.uniform(0, (WIDTH, HEIGHT)), radii, 3) * rng.uniform(0.3, 1)
        shot[index] = overlay(shot[index], np.full_like(texture, rng.choice([0, 255])), blotch)


def stutter(rng: Generator, shot: list[np.ndarray], texture: np.ndarray, fps: float) -> None:
    """The picture sticks for a few frames and then catches up."""
    for _ in range(rng.integers(1, 4)):
        for index, _ in _moments(rng, shot, rng.uniform(0.03, 0.14) * fps):
            shot[index] = shot[index - 1]


def pop_up(rng: Generator, shot: list[np.ndarray], texture: np.ndarray, fps: float) -> None:
    """Name straps, subtitles and stickers, which come and go at once."""
    for _ in range(rng.integers(1, 3)):
        layer, mask = panel(rng, texture)
        for index, _ in _moments(rng, shot, rng.uniform(0.4, 2) * fps):
            shot[index] = overlay(shot[index], layer, mask)


DISTRACTIONS = {
    flash: 0.12, explosion: 0.07, passer_by: 0.1, exposure_swing: 0.12, flicker: 0.07, focus_pull: 0.04, caption: 0.1
}  # fmt: skip
WEB_DISTRACTIONS = DISTRACTIONS | {lamp: 0.15, worn_film: 0.08, stutter: 0.08, pop_up: 0.2}
