"""A small vision model in this process. It follows no schema, so each text is asked for by itself."""

from collections.abc import Iterable, Iterator

from reelsift.models.interview import Interview
from reelsift.models.request import Form, ModelReply, ModelRequest
from reelsift.models.vision_language import VisionLanguageModel

MOST_TOKENS = 100
REPETITION_PENALTY = 1.1


class Captioner:
    def __init__(self, folder: str, identity: str, threads: int) -> None:
        self.identity = identity
        self._model = VisionLanguageModel(folder, threads)

    def fill_in(self, form: Form, requests: Iterable[ModelRequest]) -> Iterator[ModelReply]:
        def ask(interview: Interview) -> list[tuple[str, ...]]:
            prompts = [question.prompt for question in form.questions.values()]
            return list(
                zip(*(interview.write(prompt, MOST_TOKENS, REPETITION_PENALTY) for prompt in prompts), strict=True)
            )

        for request, texts, tokens in self._model.interview(requests, ask, as_video=False):
            yield ModelReply(request.key, form.checked(dict(zip(form.questions, texts, strict=True))), tokens)
