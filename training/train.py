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
from reelsift.shots.network import CLIP, DILATIONS, WEIGHTS
from reelsift.shots.steps import Steps
from reelsift.video.decode import DecodeMode, Decoder
from reelsift.video.pictures import Pictures
from reelsift.video.probe import probe
from reelsift.video.skipping import can_skip

CHANNELS = 48
WINDOW_STEPS = 160
BATCH = 32


def example(job: tuple[Path, dict]) -> np.ndarray:
    """A row for each step: its signals, then whether a cut leads to it and whether it is in a transition."""
    path, label = job
    cached = path.with_suffix(".npy")
    if cached.exists():
        return np.load(cached)
    cv2.setNumThreads(1)
    video = probe(Video("", str(path), 0, 0), 60)
    decoder, pictures, steps = Decoder(video, DecodeMode(skip=can_skip(video))), Pictures(video, 128), Steps()
    for frame, seconds in decoder.frames():
        steps.watch(pictures.thumbnail(frame), seconds)
    signals = steps.finish()
    frames = np.asarray(decoder.timeline.seen)[steps.positions]
    targets = np.zeros((len(frames), 2))
    for transition in label["transitions"]:
        first, after = np.searchsorted(frames, (transition["first"], transition["last"] + 1))
        if transition["kind"] == "cut" or first == after:  # A very short transition can fall between two steps.
            targets[first, 0] = 1
        else:
            targets[first:after, 1] = 1
    np.save(cached, rows := np.hstack([signals, targets], dtype=np.float16))
    return rows


class Network(nn.Module):
    """The twin of reelsift.shots.network, which runs it in NumPy."""

    def __init__(self, signals: int) -> None:
        super().__init__()
        self.entry = nn.Conv1d(signals, CHANNELS, 1)
        self.wide = nn.ModuleList(nn.Conv1d(CHANNELS, CHANNELS, 3, padding=d, dilation=d) for d in DILATIONS)
        self.mix = nn.ModuleList(nn.Conv1d(CHANNELS, CHANNELS, 1) for _ in DILATIONS)
        self.exit = nn.Conv1d(CHANNELS, 2, 1)

    def forward(self, signals: torch.Tensor) -> torch.Tensor:
        state = self.entry(signals)
        for wide, mix in zip(self.wide, self.mix, strict=True):
            state = state + mix(nn.functional.dropout1d(wide(state).relu(), 0.15, self.training))
        return self.exit(state)


def train(edited_set: Path, iterations: int = 6000, out: Path = WEIGHTS) -> None:
    labels = json.loads((edited_set / "transitions.json").read_text())
    with multiprocessing.get_context("fork").Pool() as pool:
        examples = pool.map(example, [(edited_set / name, label) for name, label in labels.items()], chunksize=4)
    sample = np.vstack(examples[:300], dtype=np.float64)[:, :-2]
    mean, deviation = sample.mean(axis=0, dtype=np.float32), sample.std(axis=0).astype(np.float32)

    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    network = Network(len(mean))
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.2)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=iterations, pct_start=0.08)
    noise = torch.randn(1024, len(mean), WINDOW_STEPS)  # Drawing it afresh would take as long as the step.
    running = 0.0
    for iteration in range(iterations):
        batch = np.stack([_window(rng, examples[i]) for i in rng.integers(len(examples), size=BATCH)], dtype=np.float32)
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
