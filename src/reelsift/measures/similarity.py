"""How well a caption fits a clip's frames, by the embedding model."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from reelsift.config.settings import Settings
from reelsift.measures.measure import Measure, Workbench, compared_caption, digest_of
from reelsift.measures.tags import embedder_weights
from reelsift.models.batches import batched
from reelsift.models.request import ModelReply

CLIPS_PER_BATCH = 256


def text_similarity(settings: Settings) -> Measure:
    column = settings.content.compared_caption
    is_generated = column != "given_caption" and (settings.caption.enabled or "caption" in settings.measures)

    def run(bench: Workbench, clips: pd.DataFrame) -> Iterator[ModelReply]:
        vectors = bench.vectors()
        # Copies of one video may have been given different captions.
        rows = clips.assign(compared=compared_caption(clips, column))[["frames_key", "key", "compared"]]
        places = rows.groupby("frames_key").indices
        means = (
            (place, mean)
            for keys, frames in vectors.of(clips.drop_duplicates("frames_key"))
            for key, mean in zip(keys, frames.mean(axis=1, dtype=np.float32), strict=True)
            for place in places[key]
        )
        for batch in batched(means, CLIPS_PER_BATCH):
            own = rows.iloc[[place for place, _ in batch]]
            texts = vectors.embedder.embed_texts(own["compared"].tolist())
            for key, text, (_, mean) in zip(own["key"], texts, batch, strict=True):
                yield ModelReply(key, {"text_similarity": float(text @ mean)})

    return Measure(
        "text_similarity", "caption" if is_generated else "measure", 90 if is_generated else 32, 0.05,
        {"text_similarity": float}, run, weights=embedder_weights(settings),
        subject=lambda clips: digest_of(compared_caption(clips, column), clips["frames_key"]),
    )  # fmt: skip
