"""The probability of one label of any transformers image classifier: nsfw, watermark, and the user's own."""

from collections.abc import Iterable, Iterator

import numpy as np

from reelsift.config.content import Classifier
from reelsift.measures.context import MeasureContext
from reelsift.measures.measure import Measure
from reelsift.models.batches import batched, decode_rgb
from reelsift.models.hub import ModelFiles, label_number
from reelsift.models.request import ModelReply
from reelsift.video.stored_clip import StoredClip

CLIPS_PER_BATCH = {"cuda": 32, "cpu": 1}


def classifier(name: str, settings: Classifier) -> Measure:
    weights = ModelFiles(settings.model, label=settings.label)

    def run(context: MeasureContext, clips: Iterable[StoredClip]) -> Iterator[ModelReply]:
        import torch
        from transformers import AutoImageProcessor, AutoModelForImageClassification

        from reelsift.models.device import load_pretrained

        folder = context.path(weights)
        model, processor = context.loaded(
            folder,
            lambda: load_pretrained(AutoModelForImageClassification, AutoImageProcessor, folder, context.threads),
        )
        label = label_number(folder, settings.label)
        is_single = model.config.num_labels == 1 or model.config.problem_type == "multi_label_classification"

        for batch in batched(clips, CLIPS_PER_BATCH[model.device.type]):
            pictures = [decode_rgb(still) for clip in batch for still in clip.jpegs]
            inputs = processor(images=pictures, return_tensors="pt", input_data_format="channels_last")
            with torch.inference_mode():
                logits = model(**inputs.to(model.device, model.dtype)).logits.float()
            chances = (logits.sigmoid() if is_single else logits.softmax(dim=1))[:, label].cpu().numpy()
            scores = getattr(np, settings.frames)(chances.reshape(len(batch), -1), axis=1).tolist()
            yield from (ModelReply(clip.key, {name: score}) for clip, score in zip(batch, scores, strict=True))

    return Measure(
        name=name,
        stage="measure",
        rank=40,
        seconds_per_clip=0.1,
        columns={name: float},
        run=run,
        depends_on=(settings.label, settings.frames),
        weights=(weights,),
    )
