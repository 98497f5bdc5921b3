"""The detector's two small networks, in NumPy. training/train.py and training/train_jumps.py make their weights."""

from functools import cache
from pathlib import Path

import numpy as np

from reelsift.video.shots.tiny import Signals

WEIGHTS = Path(__file__).with_name("weights.npz")
JUMP_WEIGHTS = Path(__file__).with_name("jump_weights.npz")
DILATIONS = (1, 1, 2, 4, 8, 16, 2, 1)
CUT_LAYERS = 3  # A cut is a local matter; given more context, the network learns its training set by heart.
CLIP = 6  # Standard deviations.


@cache
def load_weights(path: Path) -> dict[str, Signals]:
    with np.load(path) as stored:
        return {name: stored[name].astype(np.float32) for name in stored.files}


def probabilities(signals: Signals) -> tuple[Signals, Signals]:
    """For each step: that a cut leads to it, and that it lies in a gradual transition."""
    weights = load_weights(WEIGHTS)

    def convolve(name: str, state: Signals, dilation: int = 0) -> Signals:
        kernel, padded = weights[f"{name}.weight"], np.pad(state, ((dilation, dilation), (0, 0)))
        taps = (padded[tap * dilation :][: len(state)] @ kernel[..., tap].T.copy() for tap in range(kernel.shape[2]))
        return sum(taps, weights[f"{name}.bias"])

    state = convolve("entry", _scaled(signals, weights))
    logits = []
    for layer, dilation in enumerate(DILATIONS, start=1):
        state += convolve(f"mix.{layer - 1}", np.maximum(convolve(f"wide.{layer - 1}", state, dilation), 0))
        if layer in (CUT_LAYERS, len(DILATIONS)):
            logits.append(convolve("cut" if layer == CUT_LAYERS else "gradual", state)[:, 0])
    cut, gradual = _sigmoid(np.stack(logits))
    return cut, gradual


def jump_probability(signals: Signals) -> float:
    """That a suspect is a cut. Each block is judged alone, then in the light of all the others, and then they vote."""
    weights = load_weights(JUMP_WEIGHTS)

    def linear(name: str, state: Signals) -> Signals:
        return state @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def pool(blocks: Signals) -> Signals:
        return np.concatenate([blocks.mean(axis=0), blocks.max(axis=0)])

    alone = np.maximum(linear("entry", _scaled(signals, weights)), 0)
    overview = pool(alone)
    in_context = np.maximum(linear("block", alone) + linear("whole", overview), 0)
    summary = np.maximum(linear("pooled", np.concatenate([overview, pool(in_context)])), 0)
    return _sigmoid(linear("cut", summary)).item()


def _scaled(signals: Signals, weights: dict[str, Signals]) -> Signals:
    return ((signals - weights["mean"]) / weights["deviation"]).clip(-CLIP, CLIP)


def _sigmoid(logits: Signals) -> Signals:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2), np.float32)
