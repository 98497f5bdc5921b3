"""The words spoken in a clip, by Whisper."""

import re
from collections.abc import Iterator

import pandas as pd

from reelsift.config.settings import Settings
from reelsift.measures.measure import Measure, ModelFiles, Workbench
from reelsift.measures.sound import SILENCE, read_sound
from reelsift.models.batches import batched
from reelsift.models.request import ModelReply

CLIPS_PER_BATCH = {"cuda": 32, "cpu": 1}
WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\u3040-\u30ff\u3400-\u9fff]+(?:['’]\w+)?")  # noqa: RUF001


def speech(settings: Settings) -> Measure:
    weights, language = ModelFiles(settings.content.speech_model), settings.content.speech_language

    def run(bench: Workbench, clips: pd.DataFrame) -> Iterator[ModelReply]:
        if (clips["key"] == SILENCE).any():
            yield _said(SILENCE, "")
        if (audible := clips[clips["key"] != SILENCE]).empty:
            return
        from reelsift.models.whisper import Whisper

        whisper = bench.loaded(weights, lambda: Whisper(bench.path(weights), bench.threads))
        for batch in batched(audible.itertuples(), CLIPS_PER_BATCH[whisper.device]):
            texts = whisper.transcribe([read_sound(bench, clip) for clip in batch], language)
            yield from map(_said, (clip.key for clip in batch), texts)

    return Measure(
        "speech", "caption", 20, 0.3, {"speech": str, "speech_words": int}, run,
        depends_on=language, weights=(weights,), subject=lambda clips: clips["sound_key"], needs=("sound",),
    )  # fmt: skip


def _said(key: str, text: str) -> ModelReply:
    """Chinese and Japanese count by the character."""
    return ModelReply(key, {"speech": text, "speech_words": len(WORD.findall(text))})
