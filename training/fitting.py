"""The training loop that the detector's two networks share."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import nn

from reelsift.video.shots.network import CLIP


class Scaling:
    """Brings each signal to a mean of 0 and a deviation of 1."""

    def __init__(self, sample: np.ndarray) -> None:
        rows = sample.reshape(-1, sample.shape[-1]).astype(np.float64)
        self.mean, self.deviation = rows.mean(axis=0).astype(np.float32), rows.std(axis=0).astype(np.float32)

    def __call__(self, signals: np.ndarray) -> torch.Tensor:
        centred = torch.from_numpy(signals).float() - torch.from_numpy(self.mean)
        return (centred / torch.from_numpy(self.deviation)).clip(-CLIP, CLIP)


def fit(network: nn.Module, loss_of_a_batch: Callable[[], torch.Tensor], iterations: int, rate: float) -> None:
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.2)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=iterations, pct_start=0.08)
    losses = []
    for iteration in range(1, iterations + 1):
        loss = loss_of_a_batch()
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
        if iteration % 500 == 0:
            print(f"{iteration} iterations: loss {np.mean(losses[-200:]):.4f}", flush=True)


def save(network: nn.Module, scaling: Scaling, out: Path) -> None:
    weights = {name: value.numpy().astype(np.float16) for name, value in network.state_dict().items()}
    np.savez_compressed(out, mean=scaling.mean, deviation=scaling.deviation, **weights)
