"""The `transformers` back end: reviews, captions and answers from an image-text model in the job's own process."""

import math
import re
import string
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from reelsift.config.content import Question
from reelsift.models.interview import Interview
from reelsift.models.question import CRITERIA, PASS_MARK, Answer
from reelsift.models.request import Form, ModelReply, ModelRequest, Unreadable
from reelsift.models.vision_language import VisionLanguageModel

YES_OR_NO = "Answer Yes or No."
VERDICT_QUESTION = f"Is this a good clip? {YES_OR_NO}"
REASON_QUESTION = "Say in one short sentence what speaks most against using this clip."
SURE = 0.8  # An acceptance that is less sure gets a reason. It is no setting, so that a new threshold asks nothing.
REASON_TOKENS = 40
NUMBER_TOKENS = 12
REPETITION_PENALTY = 1.05
LABELS = string.ascii_uppercase
NOTHING = "None"
NUMBER = re.compile(r"-?(\d{1,3}(,\d{3})+|\d+)(\.\d+)?")


class InProcessModel:
    def __init__(self, folder: str, identity: str, threads: int, max_answer_tokens: int) -> None:
        self.identity = identity
        self._model = VisionLanguageModel(folder, threads)
        self._max_answer_tokens = max_answer_tokens

    def review(self, requests: Iterable[ModelRequest]) -> Iterator[ModelReply]:
        """An `Answer` for each request, in any order. The requests' `context` is not used."""
        # Writing costs as much for one clip as for a batch, so those that need a reason wait for each other.
        waiting: list[tuple[ModelRequest, Answer, tuple[int, int]]] = []
        for request, answer, tokens in self.verdicts(requests):
            if answer.accepted and answer.confidence >= SURE:
                yield ModelReply(request.key, answer.model_dump(), tokens)
                continue
            waiting.append((request, answer, tokens))
            if len(waiting) >= self._model.batch_size:
                yield from self._with_reasons(waiting)
                waiting = []
        yield from self._with_reasons(waiting)

    def verdicts(self, requests: Iterable[ModelRequest]) -> Iterator[tuple[ModelRequest, Answer, tuple[int, int]]]:
        """From one forward pass, and so without the model's own words."""

        def ask(interview: Interview) -> list[Answer]:
            return [verdict(yes, no) for yes, no in interview.chances(VERDICT_QUESTION, ["Yes", "No"])]

        return self._model.interview((request._replace(context=CRITERIA) for request in requests), ask, as_video=True)

    def _with_reasons(self, judged: list[tuple[ModelRequest, Answer, tuple[int, int]]]) -> Iterator[ModelReply]:
        def ask(interview: Interview) -> list[str]:
            return interview.write(REASON_QUESTION, REASON_TOKENS, REPETITION_PENALTY)

        reasons = self._model.interview([request for request, _, _ in judged], ask, as_video=True)
        for (request, answer, before), (_, reason, since) in zip(judged, reasons, strict=True):
            explained = answer.model_dump() | {"reason": reason.strip() or answer.reason}
            yield ModelReply(request.key, explained, (before[0] + since[0], before[1] + since[1]))

    def fill_in(self, form: Form, requests: Iterable[ModelRequest]) -> Iterator[ModelReply]:
        def ask(interview: Interview) -> list[tuple[Any, ...]]:
            by_question = [self._answers(interview, question, form) for question in form.questions.values()]
            return list(zip(*by_question, strict=True))

        for request, answers, tokens in self._model.interview(requests, ask, as_video=True):
            faults = [answer for answer in answers if isinstance(answer, Unreadable)]
            answer = faults[0] if faults else form.checked(dict(zip(form.questions, answers, strict=True)))
            yield ModelReply(request.key, answer, tokens)

    def _answers(self, interview: Interview, question: Question, form: Form) -> list[Any]:
        match question.type:
            case "boolean":
                return [yes > no for yes, no in interview.chances(f"{question.prompt} {YES_OR_NO}", ["Yes", "No"])]
            case "choice":
                return choose(interview, question.prompt, question.choices)
            case "number":
                prompt = f"{question.prompt} Answer with one number, in digits."
                return [first_number(text) for text in interview.write(prompt, NUMBER_TOKENS, repetition_penalty=1)]
        prompt = f"{question.prompt} Write in {form.language}."
        if form.may_be_empty:  # Models never stay silent.
            prompt += f' If there is nothing to say, answer "{NOTHING}".'
        texts = interview.write(prompt, self._max_answer_tokens, REPETITION_PENALTY)
        return ["" if text.strip(' \n".').lower() == NOTHING.lower() else text for text in texts]


def verdict(yes: float, no: float) -> Answer:
    """From the probabilities of the two words. A model that would rather say something else gets little confidence."""
    share = yes / (yes + no) if yes + no else 0.0
    score = np.interp(share, [0, 0.5, 1], [0, PASS_MARK, 100])
    return Answer(
        accepted=share >= 0.5,
        confidence=round(min(1.0, max(yes, no)), 4),
        score=math.floor(10 * score) / 10,  # Downwards, so that no rejection reaches the pass mark.
        reason=f"the model calls it good with a probability of {yes:.2f}",
    )


def choose(interview: Interview, prompt: str, choices: list[str]) -> list[str]:
    """By name where the first token settles it, since small models muddle letters."""
    if not interview.start_differently(choices):
        return _choose_by_letter(interview, prompt, choices)
    chances = interview.chances(f"{prompt} Answer with one of these and nothing else: {', '.join(choices)}.", choices)
    return [choices[int(np.argmax(own))] for own in chances]


def _choose_by_letter(interview: Interview, prompt: str, choices: list[str]) -> list[str]:
    """With more choices than letters, the best so far is put up against the next ones."""
    best = [choices[0]] * len(interview)
    for start in range(1, len(choices), len(LABELS) - 1):
        offers = [[so_far, *choices[start : start + len(LABELS) - 1]] for so_far in best]
        questions = [_lettered(prompt, offer) for offer in offers]
        chances = interview.chances(questions, LABELS[: len(offers[0])])
        best = [offer[int(np.argmax(own))] for offer, own in zip(offers, chances, strict=True)]
    return best


def _lettered(prompt: str, choices: list[str]) -> str:
    lines = [f"{label}. {choice}" for label, choice in zip(LABELS, choices, strict=False)]
    return "\n".join([prompt, *lines, "Answer with the letter."])


def first_number(text: str) -> float | Unreadable:
    found = NUMBER.search(text)
    return float(found[0].replace(",", "")) if found else Unreadable(f"no number in {text[:300]!r}")
