"""Asking a chat server: the pictures, concurrent requests, back-off, and what each failure means."""

import base64
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import Any

import cv2
import httpx
import numpy as np
from pydantic import BaseModel

from reelsift.config.settings import Review
from reelsift.errors import ReelsiftError
from reelsift.models.question import PROMPT, Answer
from reelsift.models.request import Form, ModelReply, ModelRequest, NoReply, Refusal, Unreadable, parse
from reelsift.models.server import KEY_HINT, authorisation
from reelsift.network.faults import PassingFault, fault_of, is_loopback, patiently, raise_if_passing
from reelsift.records import STILLS_PER_CLIP
from reelsift.video.pictures import decode_jpeg, encode_jpeg

SMALLEST_SIDE = 32  # Anything smaller crashes Ollama's Qwen3-VL.
SHEET_NOTE = "\n\nThe frames are on one sheet: left to right, top row first."
# How Ollama, llama.cpp, vLLM, OpenAI and Gemini say it. The word "context" alone is in many a refusal too.
CONTEXT_IS_SHORT = re.compile(
    r"(exceeds?|longer than) (the )?([\w']+ )?context (length|size|window)|maximum (context|model) length"
    r"|context_length_exceeded|exceed_context_size|input token count .*exceeds",
    re.IGNORECASE,
)
REFUSING_STATUSES = (400, 413, 422, 451)


class Refused(Exception):
    """This one request was turned away, as by a content filter."""


class Chat(ABC):
    default_concurrency: int
    identity: str

    def __init__(self, settings: Review, url: str, key: str = "") -> None:
        self.settings, self.url, self._key = settings, url.rstrip("/"), key
        self._concurrency = settings.concurrency or self.default_concurrency
        self._client = httpx.Client(
            headers=authorisation(key),
            timeout=settings.timeout_seconds,
            limits=httpx.Limits(max_connections=None),
            trust_env=not is_loopback(url),  # A cluster's proxy cannot reach this node's own server.
        )

    @abstractmethod
    def complete(
        self, prompt: str, images: list[str], schema: dict[str, Any]
    ) -> tuple[str | Unreadable, tuple[int, int]]:
        """The model's text, and the tokens that it read and wrote. `images` are JPEGs in base64."""

    def fill_in(self, form: Form, requests: Iterable[ModelRequest]) -> Iterator[ModelReply]:
        worded = (request._replace(context=f"{request.context}\n\n{form.prompt}".strip()) for request in requests)
        for said in self.ask(form.shape, worded):
            yield said._replace(answer=form.checked(said.answer)) if isinstance(said.answer, dict) else said

    def review(self, requests: Iterable[ModelRequest]) -> Iterator[ModelReply]:
        return self.ask(Answer, (request._replace(context=PROMPT) for request in requests))

    def ask(self, shape: type[BaseModel], requests: Iterable[ModelRequest]) -> Iterator[ModelReply]:
        """Each request's `context` is its whole prompt."""
        remaining = iter(requests)
        in_flight: set[Future[ModelReply]] = set()
        pool = ThreadPoolExecutor(self._concurrency)
        try:
            while True:
                in_flight |= {
                    pool.submit(self._ask, shape, r) for r in islice(remaining, self._concurrency - len(in_flight))
                }
                if not in_flight:
                    return
                done, in_flight = wait(in_flight, return_when=FIRST_COMPLETED)
                # Answers first, so that they are stored even if another request has just failed for good.
                yield from (future.result() for future in sorted(done, key=lambda f: f.exception() is not None))
        finally:
            pool.shutdown(wait=False)

    def _ask(self, shape: type[BaseModel], request: ModelRequest) -> ModelReply:
        as_sheet = self.settings.images == "sheet" and len(request.stills) == STILLS_PER_CLIP
        images = [base64.b64encode(jpeg).decode() for jpeg in _pictures(request.stills, as_sheet)]
        prompt = request.context + SHEET_NOTE * as_sheet
        try:
            text, tokens = patiently(self.settings.attempts)(self.complete, prompt, images, shape.model_json_schema())
        except Refused as refusal:
            return ModelReply(request.key, Refusal.because(str(refusal)))
        except PassingFault as fault:
            if fault.server_is_down:
                raise ReelsiftError(f"cannot reach the review server at {self.url}: {fault}") from None
            return ModelReply(request.key, NoReply(str(fault)))
        answer = parse(text, shape) if isinstance(text, str) else text
        return ModelReply(
            request.key, answer if isinstance(answer, Unreadable) else answer.model_dump(by_alias=True), tokens
        )

    def post(self, path: str, body: dict[str, Any]) -> dict[str, Any]:
        try:
            response = self._client.post(self.url + path, json=body)
        except httpx.RequestError as error:
            raise fault_of(error, self._without_key(f"{type(error).__name__}: {error}")) from None
        status, text = response.status_code, self._without_key(response.text)
        message = f"HTTP {status}: {' '.join(text.split())[:400]}"
        raise_if_passing(response, message)
        if status == 400 and CONTEXT_IS_SHORT.search(text):
            raise ReelsiftError(
                f"the frames do not fit the model's context ({message}); raise review.context_tokens or the "
                "server's own limit, or set review.images to sheet"
            )
        if status in REFUSING_STATUSES:
            raise Refused(message)
        if status != 200:
            hint = self._hint_on_key() if status in (401, 403) else ""
            raise ReelsiftError(f"{self.url}{path} answered {message}{hint}")
        try:
            return dict(json.loads(text))
        except (ValueError, TypeError):
            raise PassingFault(f"the reply is not a JSON object: {message}") from None

    def _hint_on_key(self) -> str:
        if self.settings.starts_server:
            return f"; {KEY_HINT}"
        return f"; check the key in ${self.settings.api_key_env}"

    def _without_key(self, text: str) -> str:
        # A placeholder such as "none" or "0" is no secret, and would match inside answers.
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text


def raise_if_aborted(finish_reason: str | None) -> None:
    """A server aborts the requests under way when it is paused, short of memory or shutting down."""
    if finish_reason in ("abort", "aborted", "error"):
        raise PassingFault(f"the server gave up the request ({finish_reason})")


def _pictures(stills: list[bytes], as_sheet: bool) -> list[bytes]:
    if not stills:
        return []
    frames = [decode_jpeg(still) for still in stills]
    if as_sheet:
        frames = [np.vstack([np.hstack(frames[:3]), np.hstack(frames[3:])])]
    below, beside = (max(0, SMALLEST_SIDE - side) for side in frames[0].shape[:2])
    if not (as_sheet or below or beside):
        return stills
    return [encode_jpeg(np.asarray(cv2.copyMakeBorder(f, 0, below, 0, beside, cv2.BORDER_CONSTANT))) for f in frames]
