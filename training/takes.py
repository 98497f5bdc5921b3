"""An edited video as the detector sees it, and variations on it."""

import multiprocessing
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from reelsift.records import Video
from reelsift.video.decode import DecodeMode, Decoder
from reelsift.video.pictures import THUMBNAIL_SIZE, Pictures
from reelsift.video.probe import probe
from reelsift.video.shots.tiny import halved
from reelsift.video.skipping import can_skip
from training.footage import labels_in

HALF_SIZE = np.array(THUMBNAIL_SIZE) // 2


@dataclass(frozen=True)
class Take:
    tiny_frames: np.ndarray  # Those that the decode does not skip.
    numbers: np.ndarray
    fps: float
    transitions: np.ndarray  # Half-open spans of frame numbers; a cut's is empty.


def examples(edited_set: Path, describe: Callable[[Take], np.ndarray], count: int) -> list[np.ndarray]:
    """What `describe` makes of `count` takes of each video. It is kept beside the video, for the next training."""
    with multiprocessing.get_context("fork").Pool() as pool:
        videos = pool.starmap(partial(_described, describe, count), labels_in(edited_set).items(), chunksize=4)
    return [example for video in videos for example in video]


def _described(describe: Callable[[Take], np.ndarray], count: int, path: Path, label: dict) -> list[np.ndarray]:
    cached = path.with_suffix(f".{describe.__name__}.npz")
    if not cached.exists():
        cv2.setNumThreads(1)
        np.savez(cached, *map(describe, takes(path, label, count)))
    with np.load(cached) as stored:
        return list(stored.values())


def takes(path: Path, label: dict, count: int) -> list[Take]:
    video = probe(Video("", str(path), 0, 0), 60)
    decoder, pictures = Decoder(video, DecodeMode(skip=can_skip(video))), Pictures(video, 128)
    frames = [halved(pictures.thumbnail(frame)) for frame, _ in decoder.frames()]
    rng = np.random.default_rng(label["frames"])
    return [_take(frames, np.asarray(decoder.timeline.seen), label, number, rng) for number in range(count)]


def _take(frames: list[np.ndarray], numbers: np.ndarray, label: dict, take: int, rng: np.random.Generator) -> Take:
    """All takes but the first are cropped and graded anew, and every other one runs backwards."""
    transitions = label["transitions"]
    spans = np.array([(t["first"], t["last"] + (t["kind"] != "cut")) for t in transitions], int).reshape(-1, 2)
    if take % 2:
        frames, numbers, spans = frames[::-1], label["frames"] - 1 - numbers[::-1], label["frames"] - spans[:, ::-1]
    if take:
        size = (HALF_SIZE * rng.uniform(0.7, 1)).astype(int)
        x, y = rng.integers(0, HALF_SIZE - size + 1)
        curve = 255 * rng.uniform(0.6, 1.2) * np.linspace(0, 1, 256) ** rng.uniform(0.75, 1.3)
        table = curve.clip(0, 255).astype(np.uint8)
        frames = [cv2.resize(cv2.LUT(frame[y : y + size[1], x : x + size[0]], table), HALF_SIZE) for frame in frames]
    return Take(np.stack([halved(frame) for frame in frames]), numbers, label["fps"], spans)
