"""A small dilated convolutional network over time, in NumPy. training/train.py makes its weights."""

from functools import cache
from pathlib import Path

import numpy as np

from reelsift.video.shots.signals import Signals

WEIGHTS = Path(__file__).with_name("weights.npz")
DILATIONS = (1, 1, 2, 4, 8, 16, 2, 1)
CUT_LAYERS = 3  # A cut is a local matter; given more context, the network learns its training set by heart.
CLIP = 6  # Standard deviations.


@cache
def load_weights() -> dict[str, Signals]:
    with np.load(WEIGHTS) as stored:
        return {name: stored[name].astype(np.float32) for name in stored.files}


def probabilities(signals: Signals) -> tuple[Signals, Signals]:
    """For each step: that a cut leads to it, and that it lies in a gradual transition."""
    weights = load_weights()

    def convolve(name: str, state: Signals, dilation: int = 0) -> Signals:
        kernel, padded = weights[f"{name}.weight"], np.pad(state, ((dilation, dilation), (0, 0)))
        taps = (padded[tap * dilation :][: len(state)] @ kernel[..., tap].T.copy() for tap in range(kernel.shape[2]))
        return sum(taps, weights[f"{name}.bias"])

    state = convolve("entry", ((signals - weights["mean"]) / weights["deviation"]).clip(-CLIP, CLIP))
    logits = []
    for layer, dilation in enumerate(DILATIONS, start=1):
        state += convolve(f"mix.{layer - 1}", np.maximum(convolve(f"wide.{layer - 1}", state, dilation), 0))
        if layer in (CUT_LAYERS, len(DILATIONS)):
            logits.append(convolve("cut" if layer == CUT_LAYERS else "gradual", state)[:, 0])
    cut, gradual = 0.5 + 0.5 * np.tanh(np.stack(logits) / 2)
    return cut, gradual
