"""How well a caption fits a clip's frames, by the embedding model."""

from collections.abc import Iterable, Iterator

import numpy as np

from reelsift.config.settings import Settings
from reelsift.measures.columns import compared_caption, digest_of
from reelsift.measures.context import MeasureContext
from reelsift.measures.measure import Measure
from reelsift.models.batches import batched
from reelsift.models.request import ModelReply
from reelsift.models.vectors import embedder_files
from reelsift.video.stored_clip import StoredClip

CLIPS_PER_BATCH = 256


def text_similarity(settings: Settings) -> Measure:
    column = settings.content.compared_caption
    is_generated = column != "given_caption" and (settings.caption.enabled or "caption" in settings.measures)

    def run(context: MeasureContext, clips: Iterable[StoredClip]) -> Iterator[ModelReply]:
        vectors, pending = context.vectors(), context.pending
        # Copies of one video may have been given different captions.
        rows = pending.assign(compared=compared_caption(pending, column))[["frames_key", "key", "compared"]]
        places = rows.groupby("frames_key").indices
        means = (
            (place, mean)
            for keys, frames in vectors.of(pending.drop_duplicates("frames_key"))
            for key, mean in zip(keys, frames.mean(axis=1, dtype=np.float32), strict=True)
            for place in places[key]
        )
        for batch in batched(means, CLIPS_PER_BATCH):
            own = rows.iloc[[place for place, _ in batch]]
            texts = vectors.embedder.embed_texts(own["compared"].tolist())
            for key, text, (_, mean) in zip(own["key"], texts, batch, strict=True):
                yield ModelReply(key, {"text_similarity": float(text @ mean)})

    return Measure(
        name="text_similarity",
        stage="caption" if is_generated else "measure",
        rank=90 if is_generated else 32,
        seconds_per_clip=0.05,
        columns={"text_similarity": float},
        run=run,
        weights=(embedder_files(settings),),
        keys=lambda clips: digest_of(compared_caption(clips, column), clips["frames_key"]),
    )
