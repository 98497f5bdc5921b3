"""Trains the network that judges jump cuts, and writes its weights: python -m training.train_jumps FOOTAGE SET"""

from pathlib import Path

import numpy as np
import torch
import typer
from torch import nn

from reelsift.video.shots.jumps import Changes
from reelsift.video.shots.network import JUMP_WEIGHTS
from training.fitting import Scaling, fit, save
from training.plain_takes import plain_takes
from training.takes import Take, examples

CHANNELS = 32
TAKES = 2
PLAIN_TAKES = 2000
PLAIN_WEIGHT = 2  # They are fewer, and more like what is met.
BATCH = 64


def suspects(take: Take) -> np.ndarray:
    """Each suspect's signals, with one more column that says whether it is a cut. Gradual transitions are left out."""
    changes = Changes(take.tiny_frames, take.numbers / take.fps)
    is_cut, is_gradual = np.zeros((2, len(take.numbers) + 1), bool)
    for (first, after), (start, end) in zip(
        np.searchsorted(take.numbers, take.transitions), take.transitions, strict=True
    ):
        (is_cut if start == end else is_gradual)[first : after + 1] = True
    suspected = [
        np.pad(changes.signals(frame), ((0, 0), (0, 1)), constant_values=is_cut[frame])
        for frame in changes.suspects()
        if not is_gradual[frame]
    ]
    return np.array(suspected, np.float16)


class JumpNetwork(nn.Module):
    """The twin of reelsift.video.shots.network.jump_probability, which runs it in NumPy."""

    def __init__(self, signals: int) -> None:
        super().__init__()
        self.entry = nn.Linear(signals, CHANNELS)
        self.block, self.whole = nn.Linear(CHANNELS, CHANNELS), nn.Linear(2 * CHANNELS, CHANNELS)
        self.pooled, self.cut = nn.Linear(4 * CHANNELS, 2 * CHANNELS), nn.Linear(2 * CHANNELS, 1)

    def forward(self, signals: torch.Tensor) -> torch.Tensor:
        alone = self.entry(signals).relu()
        overview = self._pool(alone)
        in_context = (self.block(alone) + self.whole(overview)[:, None]).relu()
        summary = nn.functional.dropout(torch.cat([overview, self._pool(in_context)], dim=1), 0.1, self.training)
        return self.cut(self.pooled(summary).relu())[:, 0]

    def _pool(self, blocks: torch.Tensor) -> torch.Tensor:
        return torch.cat([blocks.mean(dim=1), blocks.max(dim=1).values], dim=1)


def train(footage: Path, edited_set: Path, iterations: int = 16000, out: Path = JUMP_WEIGHTS) -> None:
    plain = [suspects(take) for take in plain_takes(footage, PLAIN_TAKES)]
    described = examples(edited_set, suspects, TAKES) + plain * PLAIN_WEIGHT
    suspected = np.concatenate([take for take in described if len(take)])
    scaling = Scaling(suspected[::20, :, :-1])
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    network = JumpNetwork(len(scaling.mean))

    def loss_of_a_batch() -> torch.Tensor:
        batch = suspected[rng.integers(len(suspected), size=BATCH)]
        signals = scaling(batch[..., :-1]) + 0.1 * torch.randn(BATCH, 1, len(scaling.mean))
        targets = torch.from_numpy(batch[:, 0, -1]).float()
        return nn.functional.binary_cross_entropy_with_logits(network(signals), targets)

    fit(network, loss_of_a_batch, iterations, rate=4e-3)
    save(network, scaling, out)


if __name__ == "__main__":
    typer.run(train)
