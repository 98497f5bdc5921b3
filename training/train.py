"""Trains the network that finds transitions, and writes its weights: python -m training.train SET"""

from pathlib import Path

import numpy as np
import torch
import typer
from torch import nn

from reelsift.video.shots.network import CUT_LAYERS, DILATIONS, WEIGHTS
from reelsift.video.shots.steps import Steps
from training.fitting import Scaling, fit, save
from training.takes import Take, examples

CHANNELS = 48
TAKES = 4
WINDOW_STEPS = 160
BATCH = 32


def step_rows(take: Take) -> np.ndarray:
    """A row a step: its signals, whether a cut leads to it, and whether it is in a gradual transition."""
    steps = Steps()
    for tiny, number in zip(take.tiny_frames, take.numbers, strict=True):
        steps.watch(tiny, number / take.fps)
    signals = steps.finish()
    targets = np.zeros((len(signals), 2))
    for first, after in np.searchsorted(take.numbers[steps.positions], take.transitions):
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
    takes = examples(edited_set, step_rows, TAKES)
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    count = takes[0].shape[1] - 2
    network = Network(count)
    scaling = Scaling(np.vstack(takes[:1000])[:, :-2])
    noise = torch.randn(1024, count, WINDOW_STEPS)  # Drawing it afresh would take as long as the step.

    def loss_of_a_batch() -> torch.Tensor:
        batch = np.stack([_window(rng, takes[i]) for i in rng.integers(len(takes), size=BATCH)])
        signals = scaling(batch[..., :-2]).transpose(1, 2)
        # Real footage differs from the edited set: no signal may be trusted to its last digit.
        signals = signals + 0.1 * torch.randn(BATCH, count, 1) + 0.06 * noise[torch.randperm(len(noise))[:BATCH]]
        signals = signals * (torch.rand(BATCH, count, 1) > 0.04)
        targets = torch.from_numpy(batch[..., -2:]).float().transpose(1, 2)
        losses = nn.functional.binary_cross_entropy_with_logits(network(signals), targets, reduction="none")
        return 3 * losses[:, 0].mean() + losses[:, 1].mean()

    fit(network, loss_of_a_batch, iterations, rate=3e-3)
    save(network, scaling, out)


def _window(rng: np.random.Generator, rows: np.ndarray) -> np.ndarray:
    """A video's ends are drawn often, since fades cluster there."""
    start = np.clip(rng.integers(-WINDOW_STEPS // 2, len(rows) - WINDOW_STEPS // 2), 0, len(rows) - WINDOW_STEPS)
    return rows[start : start + WINDOW_STEPS]


if __name__ == "__main__":
    typer.run(train)
