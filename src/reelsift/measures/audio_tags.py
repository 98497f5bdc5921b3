"""What can be heard in a clip, by any transformers audio classifier."""

from collections.abc import Iterable, Iterator

from reelsift.config.settings import Settings
from reelsift.measures.audio import RATE
from reelsift.measures.context import MeasureContext
from reelsift.measures.measure import Measure
from reelsift.measures.sound import SILENCE, read_sound
from reelsift.models.batches import batched
from reelsift.models.hub import ModelFiles
from reelsift.models.request import ModelReply
from reelsift.video.stored_clip import StoredClip

CLIPS_PER_BATCH = {"cuda": 32, "cpu": 1}
MOST_TAGS = 3
LEAST_CHANCE = 0.2  # For all but the best.


def audio_tags(settings: Settings) -> Measure:
    weights = ModelFiles(settings.content.audio_model)

    def run(context: MeasureContext, clips: Iterable[StoredClip]) -> Iterator[ModelReply]:
        if (context.pending["key"] == SILENCE).any():
            yield _reply(SILENCE, ["Silence"])
        if not (audible := [clip for clip in clips if clip.key != SILENCE]):
            return
        import torch
        from transformers import AutoFeatureExtractor, AutoModelForAudioClassification

        from reelsift.models.device import load_pretrained

        model, extractor = context.loaded(
            weights,
            lambda: load_pretrained(
                AutoModelForAudioClassification, AutoFeatureExtractor, context.path(weights), context.threads
            ),
        )
        for batch in batched(audible, CLIPS_PER_BATCH[model.device.type]):
            sounds = [read_sound(context, clip) for clip in batch]
            inputs = extractor(sounds, sampling_rate=RATE, padding=True, return_tensors="pt")
            with torch.inference_mode():  # Several sounds can be heard at once, so each label has its own chance.
                chances = model(**inputs.to(model.device, model.dtype)).logits.float().sigmoid()
            for clip, own in zip(batch, chances, strict=True):
                best, *others = own.argsort(descending=True)[:MOST_TAGS].tolist()
                heard = [best, *(label for label in others if own[label] >= LEAST_CHANCE)]
                yield _reply(clip.key, [model.config.id2label[label] for label in heard])

    return Measure(
        name="audio_tags",
        stage="caption",
        rank=10,
        seconds_per_clip=0.1,
        columns={"audio_tags": str, "audio_tag": str},
        run=run,
        weights=(weights,),
        keys=lambda clips: clips["sound_key"],
        needs=("sound",),
    )


def _reply(key: str, tags: list[str]) -> ModelReply:
    return ModelReply(key, {"audio_tags": "; ".join(tags), "audio_tag": tags[0]})  # AudioSet's labels hold commas.
