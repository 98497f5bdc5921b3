"""A control question, which no working model fails: the last question again, about plain grey pictures."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import numpy as np

from reelsift.models.request import Form, LanguageModel, ModelReply, ModelRequest, NoReply, Unreadable
from reelsift.video.pictures import decode_jpeg, encode_jpeg

Ask = Callable[[Iterable[ModelRequest]], Iterator[ModelReply]]
GREYS = (128, 96, 160)  # Several, since a working model may stumble over one.
PREAMBLE = "This is a video clip of a plain grey wall."  # In place of a clip's own words, which a filter may refuse.


class ControlledModel:
    """Passes questions on to a language model, and remembers the last one."""

    def __init__(self, model: LanguageModel) -> None:
        self._model, self.identity = model, model.identity
        self._last: tuple[Ask, ModelRequest] | None = None

    def fill_in(self, form: Form, requests: Iterable[ModelRequest]) -> Iterator[ModelReply]:
        return self._pass_on(partial(self._model.fill_in, form), requests)

    def review(self, requests: Iterable[ModelRequest]) -> Iterator[ModelReply]:
        return self._pass_on(self._model.review, requests)

    def answers_control(self) -> bool:
        """The pictures have the number and the size of the last ones, so that a limit on either shows here too."""
        assert self._last
        ask, request = self._last
        for grey in GREYS:
            stills = [encode_jpeg(np.full_like(decode_jpeg(still), grey)) for still in request.stills]
            [reply] = ask([request._replace(key="control", stills=stills, context=PREAMBLE)])
            if not isinstance(reply.answer, Unreadable):
                return not isinstance(reply.answer, NoReply)
        return False

    def _pass_on(self, ask: Ask, requests: Iterable[ModelRequest]) -> Iterator[ModelReply]:
        def remembered() -> Iterator[ModelRequest]:
            for request in requests:
                self._last = ask, request
                yield request

        return ask(remembered())
