"""Questions to an image-text model about one batch of clips. It reads their pictures once, for all the questions."""

import re
from collections.abc import Sequence
from typing import Any

import torch
from transformers.cache_utils import DynamicLayer


class Interview:
    """Each method takes one question for each clip, or one for all, and no question sees an earlier one."""

    def __init__(self, model: Any, tokenizer: Any, pictures: dict[str, Any], contexts: list[str], ending: str) -> None:
        """`pictures` is the model's input up to where a question starts, and `ending` the text that follows one."""
        self._model, self._tokenizer, self._contexts = model, tokenizer, contexts
        shape = pictures["input_ids"].shape
        self._by_token = {name: value for name, value in pictures.items() if getattr(value, "shape", None) == shape}
        self._pixels = {name: value for name, value in pictures.items() if name not in self._by_token}
        self._ending = tokenizer.encode(ending, add_special_tokens=False)
        self._cache: Any = None
        self._read = torch.zeros(len(contexts), dtype=torch.long, device=model.device)
        self._written = torch.zeros_like(self._read)

    def __len__(self) -> int:
        return len(self._contexts)

    def tokens(self) -> list[tuple[int, int]]:
        """For each clip, how many the model has read and written so far."""
        return list(zip(self._read.tolist(), self._written.tolist(), strict=True))

    def write(self, question: str | list[str], most_tokens: int, repetition_penalty: float) -> list[str]:
        """The model's answers in words. One that is cut short ends with its last whole sentence."""
        tokens, _ = self._generate(question, max_new_tokens=most_tokens, repetition_penalty=repetition_penalty)
        lengths = (tokens != self._tokenizer.pad_token_id).sum(dim=1)
        self._written += lengths
        texts = self._tokenizer.batch_decode(tokens, skip_special_tokens=True)
        return [
            _whole_sentences(text) if length >= most_tokens else text
            for text, length in zip(texts, lengths.tolist(), strict=True)
        ]

    def chances(self, question: str | list[str], answers: Sequence[str]) -> list[list[float]]:
        """For each clip, the probability that the reply starts with each of the answers. It takes one forward pass."""
        _, (logits,) = self._generate(question, max_new_tokens=1, output_logits=True)
        self._written += 1
        chances = logits.float().softmax(dim=1)
        return torch.stack([chances[:, self._first_tokens(answer)].sum(dim=1) for answer in answers], dim=1).tolist()

    def start_differently(self, answers: Sequence[str]) -> bool:
        """Whether `chances` can tell these answers apart."""
        firsts = [self._first_tokens(answer) for answer in answers]
        return all(firsts) and sum(map(len, firsts)) == len(set().union(*firsts))

    def _first_tokens(self, answer: str) -> list[int]:
        """The tokens with which the answer may start, with or without a space and a capital."""
        cases = (
            {answer, answer.lower(), answer.capitalize()} if len(answer) > 1 else {answer}
        )  # A small "a" is a word, not a label.
        spellings = [space + word for word in cases for space in ("", " ")]
        encoded = self._tokenizer(spellings, add_special_tokens=False)["input_ids"]
        firsts = {tokens[0] for tokens in encoded if tokens}
        return sorted(token for token in firsts if self._tokenizer.decode([token]).strip())

    def _generate(self, question: str | list[str], **options: Any) -> tuple[Any, Any]:
        """The new tokens, and their logits if `options` ask for those."""
        asked = self._encode([question] * len(self) if isinstance(question, str) else question)
        inputs = {
            name: torch.cat([shown, asked.get(name, torch.zeros_like(asked["input_ids"]))], dim=1)
            for name, shown in self._by_token.items()
        }
        unread = inputs if self._cache is None else asked
        self._read += unread["attention_mask"].sum(dim=1)
        output = self._model.generate(
            **inputs,
            **(self._pixels if self._cache is None else {"cache": self._cache}),
            **options,
            do_sample=False,
            use_cache=True,
            pad_token_id=self._tokenizer.pad_token_id,
            return_dict_in_generate=True,
        )
        self._keep_pictures(output.cache)
        return output.sequences[:, inputs["input_ids"].shape[1] :], output.logits

    def _encode(self, questions: list[str]) -> Any:
        texts = [f"{context} {question}".strip() for context, question in zip(self._contexts, questions, strict=True)]
        # A caption or a transcript that holds a word such as <image> must stay text.
        rows = self._tokenizer(texts, add_special_tokens=False, split_special_tokens=True)["input_ids"]
        padded = self._tokenizer.pad({"input_ids": [row + self._ending for row in rows]}, return_tensors="pt")
        return padded.to(self._model.device)

    def _keep_pictures(self, cache: Any) -> None:
        """Winds the cache back to the end of the pictures. Models with other kinds of layer have to read them again."""
        if all(type(layer) is DynamicLayer for layer in cache.layers):
            cache.crop(self._by_token["input_ids"].shape[1] - cache.get_seq_length())
            self._cache = cache


def _whole_sentences(text: str) -> str:
    found = re.match(r".*[.!?。]", text, re.DOTALL)
    return found[0] if found else text
