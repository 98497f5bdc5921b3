"""What can be heard in a clip, by any transformers audio classifier."""

from collections.abc import Iterator

import pandas as pd

from reelsift.config.settings import Settings
from reelsift.measures.audio import RATE
from reelsift.measures.measure import Measure, ModelFiles, Workbench
from reelsift.measures.sound import SILENCE, read_sound
from reelsift.models.batches import batched
from reelsift.models.request import ModelReply

CLIPS_PER_BATCH = {"cuda": 32, "cpu": 1}
MOST_TAGS = 3
LEAST_CHANCE = 0.2  # For all but the best.


def audio_tags(settings: Settings) -> Measure:
    weights = ModelFiles(settings.content.audio_model)

    def run(bench: Workbench, clips: pd.DataFrame) -> Iterator[ModelReply]:
        if (clips["key"] == SILENCE).any():
            yield _said(SILENCE, ["Silence"])
        if (audible := clips[clips["key"] != SILENCE]).empty:
            return
        import torch
        from transformers import AutoFeatureExtractor, AutoModelForAudioClassification

        from reelsift.models.device import load_pretrained

        model, extractor = bench.loaded(
            weights,
            lambda: load_pretrained(
                AutoModelForAudioClassification, AutoFeatureExtractor, bench.path(weights), bench.threads
            ),
        )
        for batch in batched(audible.itertuples(), CLIPS_PER_BATCH[model.device.type]):
            sounds = [read_sound(bench, clip) for clip in batch]
            inputs = extractor(sounds, sampling_rate=RATE, padding=True, return_tensors="pt")
            with torch.inference_mode():  # Several sounds can be heard at once, so each label has its own chance.
                chances = model(**inputs.to(model.device, model.dtype)).logits.float().sigmoid()
            for clip, own in zip(batch, chances, strict=True):
                best, *others = own.argsort(descending=True)[:MOST_TAGS].tolist()
                heard = [best, *(label for label in others if own[label] >= LEAST_CHANCE)]
                yield _said(clip.key, [model.config.id2label[label] for label in heard])

    return Measure(
        "audio_tags", "caption", 10, 0.1, {"audio_tags": str, "audio_tag": str}, run,
        weights=(weights,), subject=lambda clips: clips["sound_key"], needs=("sound",),
    )  # fmt: skip


def _said(key: str, tags: list[str]) -> ModelReply:
    return ModelReply(key, {"audio_tags": "; ".join(tags), "audio_tag": tags[0]})  # AudioSet's labels hold commas.
