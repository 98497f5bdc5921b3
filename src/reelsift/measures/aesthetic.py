"""LAION's aesthetic score, from 1 to 10: a linear head on CLIP ViT-L/14."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from reelsift.config.settings import Settings
from reelsift.errors import ReelsiftError
from reelsift.measures.context import MeasureContext
from reelsift.measures.measure import Measure
from reelsift.models.hub import ModelFiles
from reelsift.models.request import ModelReply
from reelsift.records import Floats
from reelsift.video.bars import Box
from reelsift.video.stored_clip import StoredClip

LAYERS = (0, 2, 4, 6, 7)


def aesthetic(settings: Settings) -> Measure:
    own = settings.content.aesthetic
    head, model = ModelFiles(own.head, sha256=own.sha256), ModelFiles(own.model, holds="open_clip_config.json")

    def run(context: MeasureContext, clips: Iterable[StoredClip]) -> Iterator[ModelReply]:
        from reelsift.models.embedder import Embedder

        direction, offset = _head(context.path(head))
        embedder = context.loaded(model, lambda: Embedder(Path(context.path(model)), context.threads))
        keys = iter(context.pending["key"])
        for batch in embedder.embed_clips((clip.jpegs[::2], _middle_square(clip)) for clip in clips):
            if batch.shape[-1] != len(direction):
                raise ReelsiftError(f"the head {own.head} does not fit the vectors of {own.model}")
            for score in (batch.astype(np.float64) @ direction).mean(axis=1) + offset:
                yield ModelReply(next(keys), {"aesthetic": float(score)})

    return Measure(
        name="aesthetic",
        stage="measure",
        rank=60,
        seconds_per_clip=0.1,
        columns={"aesthetic": float},
        run=run,
        weights=(head, model),
    )


def _head(path: str) -> tuple[Floats, float]:
    """Its layers have no activation between them, so they come to one dot product."""
    import torch

    state = torch.load(path, map_location="cpu", weights_only=True)
    direction, offset = np.ones(1), 0.0
    for layer in reversed(LAYERS):
        offset += float(direction @ state[f"layers.{layer}.bias"].double().numpy())
        direction = direction @ state[f"layers.{layer}.weight"].double().numpy()
    return direction, offset


def _middle_square(clip: StoredClip) -> Box:
    """As CLIP crops, and as the head was trained."""
    left, top, right, bottom = clip.box
    aspect_ratio = clip.columns["aspect_ratio"]
    across = max(0, 1 - 1 / aspect_ratio) * (right - left) / 2
    down = max(0, 1 - aspect_ratio) * (bottom - top) / 2
    return left + across, top + down, right - across, bottom - down
