"""LAION's aesthetic score, from 1 to 10: a linear head on CLIP ViT-L/14."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from reelsift.config.settings import Settings
from reelsift.errors import ReelsiftError
from reelsift.measures.measure import Measure, ModelFiles, Workbench
from reelsift.models.request import ModelReply
from reelsift.records import Floats
from reelsift.storage.scans import read_stills
from reelsift.video.bars import Box

LAYERS = (0, 2, 4, 6, 7)


def aesthetic(settings: Settings) -> Measure:
    own = settings.content.aesthetic
    head, model = ModelFiles(own.head, sha256=own.sha256), ModelFiles(own.model, "open_clip_config.json")

    def run(bench: Workbench, clips: pd.DataFrame) -> Iterator[ModelReply]:
        from reelsift.models.embedder import Embedder

        direction, offset = _head(bench.path(head))
        embedder = bench.loaded(model, lambda: Embedder(Path(bench.path(model)), bench.threads))
        keys = iter(clips["key"])
        for batch in embedder.embed_clips(
            (read_stills(clip)[::2], _middle_square(clip)) for clip in clips.itertuples()
        ):
            if batch.shape[-1] != len(direction):
                raise ReelsiftError(f"the head {own.head} does not fit the vectors of {own.model}")
            for score in (batch.astype(np.float64) @ direction).mean(axis=1) + offset:
                yield ModelReply(next(keys), {"aesthetic": float(score)})

    return Measure("aesthetic", "measure", 60, 0.1, {"aesthetic": float}, run, weights=(head, model))


def _head(path: str) -> tuple[Floats, float]:
    """Its layers have no activation between them, so they come to one dot product."""
    import torch

    state = torch.load(path, map_location="cpu", weights_only=True)
    direction, offset = np.ones(1), 0.0
    for layer in reversed(LAYERS):
        offset += float(direction @ state[f"layers.{layer}.bias"].double().numpy())
        direction = direction @ state[f"layers.{layer}.weight"].double().numpy()
    return direction, offset


def _middle_square(clip: Any) -> Box:
    """As CLIP crops, and as the head was trained."""
    across = max(0, 1 - 1 / clip.aspect_ratio) * (clip.crop_right - clip.crop_left) / 2
    down = max(0, 1 - clip.aspect_ratio) * (clip.crop_bottom - clip.crop_top) / 2
    return clip.crop_left + across, clip.crop_top + down, clip.crop_right - across, clip.crop_bottom - down
