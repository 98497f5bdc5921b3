"""Whisper, kept from inventing words for music and noise."""

import re
import zlib

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import WhisperForConditionalGeneration, WhisperProcessor
from transformers.models.whisper.tokenization_whisper import LANGUAGES

from reelsift.errors import ReelsiftError
from reelsift.models.device import load_pretrained

TOKENS_PER_SECOND = 12  # More than anyone speaks.
MOST_TOKENS = 440
NO_SPEECH = 0.5  # Whisper's own probability that there is none.
LEAST_LOG_CHANCE = -0.9  # Of the average token.
MOST_COMPRESSION = 2.4  # Text that shrinks more is a loop.
REMARKS = re.compile(r"\[.*?\]|\(.*?\)|\*.*?\*|♪.*?(♪|$)")  # Such as [Music].


class Whisper:
    def __init__(self, folder: str, threads: int) -> None:
        self._model, self._processor = load_pretrained(
            WhisperForConditionalGeneration, WhisperProcessor, folder, threads
        )
        self.device = self._model.device.type
        self._rate = self._processor.feature_extractor.sampling_rate

    def transcribe(self, sounds: list[NDArray[np.float32]], language: str | None) -> list[str]:
        if language and (language := language.lower()) not in (*LANGUAGES, *LANGUAGES.values()):
            raise ReelsiftError(f"content.speech_language: Whisper does not know '{language}'; give a code such as en")
        window = self._processor.feature_extractor.n_samples
        pieces = [(n, sound[at : at + window]) for n, sound in enumerate(sounds) for at in range(0, len(sound), window)]
        texts = [""] * len(sounds)
        with torch.inference_mode():
            all_heard = self.hear([piece for _, piece in pieces], language)
        for (number, _), heard in zip(pieces, all_heard, strict=True):
            texts[number] = f"{texts[number]} {_believed(*heard)}".strip()
        return texts

    def hear(self, sounds: list[NDArray[np.float32]], language: str | None) -> list[tuple[str, float, float]]:
        """Each sound's text, the chance that nothing is said, and the mean log chance of the text's tokens."""
        model, config = self._model, self._model.generation_config
        inputs = self._processor(sounds, sampling_rate=self._rate, return_tensors="pt").to(model.device, model.dtype)
        encoded = model.get_encoder()(inputs["input_features"])
        start = torch.full((len(sounds), 1), config.decoder_start_token_id, device=model.device)
        first = model(encoder_outputs=encoded, decoder_input_ids=start).logits[:, 0].float().softmax(dim=1)
        no_speech = first[:, config.no_timestamps_token_id - 1]
        most = min(MOST_TOKENS, 8 + TOKENS_PER_SECOND * max(map(len, sounds)) // self._rate)
        task = {"task": "transcribe", "language": language} if config.is_multilingual else {}
        tokens = model.generate(
            encoder_outputs=encoded, max_new_tokens=most, return_dict_in_generate=True, **task
        ).sequences
        logits = model(encoder_outputs=encoded, decoder_input_ids=tokens[:, :-1]).logits.float()
        chances = logits.log_softmax(dim=2).gather(2, tokens[:, 1:, None])[..., 0]
        is_text = tokens[:, 1:] < self._processor.tokenizer.eos_token_id
        mean = (chances * is_text).sum(dim=1) / is_text.sum(dim=1).clamp(min=1)
        texts = self._processor.batch_decode(tokens, skip_special_tokens=True)
        return list(zip(texts, no_speech.tolist(), mean.tolist(), strict=True))


def _believed(text: str, no_speech: float, log_chance: float) -> str:
    is_loop = len(text.encode()) > MOST_COMPRESSION * len(zlib.compress(text.encode()))
    words = " ".join(REMARKS.sub("", text).split())
    is_said = no_speech < NO_SPEECH and log_chance > LEAST_LOG_CHANCE and not is_loop and any(map(str.isalnum, words))
    return words if is_said else ""
