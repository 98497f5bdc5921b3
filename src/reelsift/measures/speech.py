"""The words spoken in a clip, by Whisper."""

import re
from collections.abc import Iterable, Iterator

from reelsift.config.settings import Settings
from reelsift.measures.context import MeasureContext
from reelsift.measures.measure import Measure
from reelsift.measures.sound import SILENCE, read_sound
from reelsift.models.batches import batched
from reelsift.models.hub import ModelFiles
from reelsift.models.request import ModelReply
from reelsift.video.stored_clip import StoredClip

CLIPS_PER_BATCH = {"cuda": 32, "cpu": 1}
WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+(?:['’]\w+)?")  # noqa: RUF001


def speech(settings: Settings) -> Measure:
    weights, language = ModelFiles(settings.content.speech_model), settings.content.speech_language

    def run(context: MeasureContext, clips: Iterable[StoredClip]) -> Iterator[ModelReply]:
        if (context.pending["key"] == SILENCE).any():
            yield _reply(SILENCE, "")
        if not (audible := [clip for clip in clips if clip.key != SILENCE]):
            return
        from reelsift.models.whisper import Whisper

        whisper = context.loaded(weights, lambda: Whisper(context.path(weights), context.threads))
        for batch in batched(audible, CLIPS_PER_BATCH[whisper.device]):
            texts = whisper.transcribe([read_sound(context, clip) for clip in batch], language)
            yield from map(_reply, (clip.key for clip in batch), texts)

    return Measure(
        name="speech",
        stage="caption",
        rank=20,
        seconds_per_clip=0.3,
        columns={"speech": str, "speech_words": int},
        run=run,
        depends_on=language,
        weights=(weights,),
        keys=lambda clips: clips["sound_key"],
        needs=("sound",),
    )


def _reply(key: str, text: str) -> ModelReply:
    """Chinese and Japanese count by the character."""
    return ModelReply(key, {"speech": text, "speech_words": len(WORD.findall(text))})
