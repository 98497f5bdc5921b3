"""A small vision model in this process. It follows no schema, so each text is asked for by itself."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import torch
from transformers import AutoModelForImageTextToText, AutoProcessor

from reelsift.models.batches import batched, decode_rgb
from reelsift.models.device import load_pretrained
from reelsift.models.request import Form, ModelReply, ModelRequest

CLIPS_PER_BATCH = {"cuda": 16, "cpu": 1}
MOST_TOKENS = 100


class Captioner:
    def __init__(self, folder: str, identity: str, threads: int) -> None:
        self.identity = identity
        self._model, self._processor = load_pretrained(AutoModelForImageTextToText, AutoProcessor, folder, threads)
        self._processor.tokenizer.padding_side = "left"
        self._processor.image_processor.do_image_splitting = False  # It would enlarge each frame into 17 tiles.

    def fill_in(self, form: Form, requests: Iterable[ModelRequest]) -> Iterator[ModelReply]:
        for batch in batched(requests, CLIPS_PER_BATCH[self._model.device.type]):
            pictures = [[decode_rgb(still) for still in request.stills] for request in batch]
            by_question = [
                self._generate(pictures, [f"{request.context} {question.prompt}".strip() for request in batch])
                for question in form.questions.values()
            ]
            for request, *replies in zip(batch, *by_question, strict=True):
                texts, read, written = zip(*replies, strict=True)
                answer = form.checked(dict(zip(form.questions, texts, strict=True)))
                yield ModelReply(request.key, answer, (sum(read), sum(written)))

    def _generate(self, pictures: list[list[Any]], prompts: list[str]) -> list[tuple[str, int, int]]:
        chats = [
            [{"role": "user", "content": [*[{"type": "image"}] * len(frames), {"type": "text", "text": prompt}]}]
            for frames, prompt in zip(pictures, prompts, strict=True)
        ]
        texts = [self._processor.apply_chat_template(chat, add_generation_prompt=True) for chat in chats]
        inputs = self._processor(text=texts, images=pictures, padding=True, return_tensors="pt")
        with torch.inference_mode():
            tokens = self._model.generate(
                **inputs.to(self._model.device, self._model.dtype),
                do_sample=False,
                max_new_tokens=MOST_TOKENS,
                repetition_penalty=1.1,
            )[:, inputs["input_ids"].shape[1] :]
        said = self._processor.batch_decode(tokens, skip_special_tokens=True)
        written = (tokens != self._processor.tokenizer.pad_token_id).sum(dim=1).tolist()
        whole = [_whole_sentences(text) if n >= MOST_TOKENS else text for text, n in zip(said, written, strict=True)]
        return list(zip(whole, inputs["attention_mask"].sum(dim=1).tolist(), written, strict=True))


def _whole_sentences(text: str) -> str:
    found = re.match(r".*[.!?。]", text, re.DOTALL)
    return found[0] if found else text
