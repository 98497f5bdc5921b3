"""Trains the shot detector on an edited set and writes its weights: python -m training.train SET"""

import json
import multiprocessing
from pathlib import Path

import cv2
import numpy as np
import torch
import typer
from torch import nn

from reelsift.records import Video
from reelsift.video.decode import DecodeMode, Decoder
from reelsift.video.pictures import THUMBNAIL_SIZE, Pictures
from reelsift.video.probe import probe
from reelsift.video.shots.network import CLIP, CUT_LAYERS, DILATIONS, WEIGHTS
from reelsift.video.shots.steps import Steps
from reelsift.video.skipping import can_skip

CHANNELS = 48
TAKES = 4
WINDOW_STEPS = 160
BATCH = 32


def examples(job: tuple[Path, dict]) -> list[np.ndarray]:
    """Takes of a video, with a row a step: its signals, whether a cut leads to it, whether it is in a transition."""
    path, label = job
    cached = path.with_suffix(".npz")
    if not cached.exists():
        cv2.setNumThreads(1)
        video = probe(Video("", str(path), 0, 0), 60)
        decoder, pictures = Decoder(video, DecodeMode(skip=can_skip(video))), Pictures(video, 128)
        thumbnails = [pictures.thumbnail(frame) for frame, _ in decoder.frames()]
        rng = np.random.default_rng(label["frames"])
        np.savez(cached, *(_take(thumbnails, np.asarray(decoder.timeline.seen), label, n, rng) for n in range(TAKES)))
    with np.load(cached) as takes:
        return list(takes.values())


def _take(
    thumbnails: list[np.ndarray], frames: np.ndarray, label: dict, take: int, rng: np.random.Generator
) -> np.ndarray:
    """All takes but the first are cropped and graded anew, and every other one runs backwards."""
    spans = [(t["first"], t["first"] if t["kind"] == "cut" else t["last"] + 1) for t in label["transitions"]]
    if take % 2:
        thumbnails, frames = thumbnails[::-1], label["frames"] - 1 - frames[::-1]
        spans = [(label["frames"] - end, label["frames"] - start) for start, end in spans]
    if take:
        size = (np.array(THUMBNAIL_SIZE) * rng.uniform(0.7, 1)).astype(int)
        x, y = rng.integers(0, np.array(THUMBNAIL_SIZE) - size + 1)
        curve = (
            (255 * rng.uniform(0.6, 1.2) * np.linspace(0, 1, 256) ** rng.uniform(0.75, 1.3))
            .clip(0, 255)
            .astype(np.uint8)
        )
        thumbnails = [
            cv2.resize(cv2.LUT(t[y : y + size[1] : 2, x : x + size[0] : 2], curve), THUMBNAIL_SIZE) for t in thumbnails
        ]
    steps = Steps()
    for thumbnail, frame in zip(thumbnails, frames, strict=True):
        steps.watch(thumbnail, frame / label["fps"])
    signals = steps.finish()
    targets = np.zeros((len(signals), 2))
    for first, after in np.searchsorted(frames[steps.positions], spans):
        targets[first:after, 1] = 1
        if first == after:  # A cut, or a transition so short that it falls between two steps.
            targets[first, 0] = 1
    return np.hstack([signals, targets], dtype=np.float16)


class Network(nn.Module):
    """The twin of reelsift.video.shots.network, which runs it in NumPy."""

    def __init__(self, signals: int) -> None:
        super().__init__()
        self.entry = nn.Conv1d(signals, CHANNELS, 1)
        self.wide = nn.ModuleList(nn.Conv1d(CHANNELS, CHANNELS, 3, padding=d, dilation=d) for d in DILATIONS)
        self.mix = nn.ModuleList(nn.Conv1d(CHANNELS, CHANNELS, 1) for _ in DILATIONS)
        self.cut, self.gradual = nn.Conv1d(CHANNELS, 1, 1), nn.Conv1d(CHANNELS, 1, 1)

    def forward(self, signals: torch.Tensor) -> torch.Tensor:
        states = [self.entry(signals)]
        for wide, mix in zip(self.wide, self.mix, strict=True):
            states.append(states[-1] + mix(nn.functional.dropout1d(wide(states[-1]).relu(), 0.1, self.training)))
        return torch.cat([self.cut(states[CUT_LAYERS]), self.gradual(states[-1])], dim=1)


def train(edited_set: Path, iterations: int = 9000, out: Path = WEIGHTS) -> None:
    labels = json.loads((edited_set / "transitions.json").read_text())
    with multiprocessing.get_context("fork").Pool() as pool:
        videos = pool.map(examples, [(edited_set / name, label) for name, label in labels.items()], chunksize=4)
    takes = [take for video in videos for take in video]
    sample = np.vstack(takes[:1000], dtype=np.float64)[:, :-2]
    mean, deviation = sample.mean(axis=0, dtype=np.float32), sample.std(axis=0).astype(np.float32)

    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    network = Network(len(mean))
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.2)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=iterations, pct_start=0.08)
    noise = torch.randn(1024, len(mean), WINDOW_STEPS)  # Drawing it afresh would take as long as the step.
    running = 0.0
    for iteration in range(iterations):
        batch = np.stack([_window(rng, takes[i]) for i in rng.integers(len(takes), size=BATCH)], dtype=np.float32)
        signals = torch.from_numpy(((batch[..., :-2] - mean) / deviation).clip(-CLIP, CLIP)).transpose(1, 2)
        # Real footage differs from the edited set: no signal may be trusted to its last digit.
        signals = signals + 0.1 * torch.randn(BATCH, len(mean), 1) + 0.06 * noise[torch.randperm(len(noise))[:BATCH]]
        signals = signals * (torch.rand(BATCH, len(mean), 1) > 0.04)
        targets = torch.from_numpy(batch[..., -2:]).transpose(1, 2)
        losses = nn.functional.binary_cross_entropy_with_logits(network(signals), targets, reduction="none")
        loss = 3 * losses[:, 0].mean() + losses[:, 1].mean()
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimiser.step()
        schedule.step()
        running = 0.995 * running + 0.005 * loss.item()
        if (iteration + 1) % 1000 == 0:
            print(f"{iteration + 1} iterations: loss {running:.4f}", flush=True)
    weights = {name: value.numpy().astype(np.float16) for name, value in network.state_dict().items()}
    np.savez_compressed(out, mean=mean, deviation=deviation, **weights)


def _window(rng: np.random.Generator, rows: np.ndarray) -> np.ndarray:
    """A video's ends are drawn often, since fades cluster there."""
    start = np.clip(rng.integers(-WINDOW_STEPS // 2, len(rows) - WINDOW_STEPS // 2), 0, len(rows) - WINDOW_STEPS)
    return rows[start : start + WINDOW_STEPS]


if __name__ == "__main__":
    typer.run(train)
