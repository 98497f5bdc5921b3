"""Reviewing through a chat server: the pictures, concurrent requests, back-off, and what each failure means."""

import base64
import json
from abc import ABC, abstractmethod
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import Any

import cv2
import httpx
import numpy as np
import pandas as pd

from reelsift.config.settings import Review
from reelsift.errors import ReelsiftError
from reelsift.models.question import PROMPT, NoReply, Reply
from reelsift.network import PassingFault, fault_of, is_loopback, patiently, raise_if_passing
from reelsift.storage.scans import read_stills
from reelsift.video.pictures import decode_jpeg, encode_jpeg

SMALLEST_SIDE = 32  # Anything smaller crashes Ollama's Qwen3-VL.
SHEET_NOTE = "\n\nThe frames are on one sheet: left to right, top row first."


class Refused(Exception):
    """This one request was turned away, as by a content filter."""


class ChatReviewer(ABC):
    default_concurrency: int
    identity: str

    def __init__(self, settings: Review, url: str, key: str = "") -> None:
        self.settings, self.url, self._key = settings, url.rstrip("/"), key
        self.prompt = PROMPT + (SHEET_NOTE if settings.images == "sheet" else "")
        self._concurrency = settings.concurrency or self.default_concurrency
        self._client = httpx.Client(
            headers={"Authorization": f"Bearer {key}"} if key else {},
            timeout=settings.timeout_seconds,
            limits=httpx.Limits(max_connections=None),
            trust_env=not is_loopback(url),  # A cluster's proxy cannot reach this node's own server.
        )

    @abstractmethod
    def ask(self, images: list[str]) -> Reply:
        """`images` are JPEGs in base64."""

    def review(self, clips: pd.DataFrame) -> Iterator[tuple[str, Reply]]:
        remaining = clips.itertuples()
        in_flight: set[Future[tuple[str, Reply]]] = set()
        pool = ThreadPoolExecutor(self._concurrency)
        try:
            while True:
                in_flight |= {
                    pool.submit(self._review, c) for c in islice(remaining, self._concurrency - len(in_flight))
                }
                if not in_flight:
                    return
                done, in_flight = wait(in_flight, return_when=FIRST_COMPLETED)
                # Answers first, so that they are stored even if another request has just failed for good.
                yield from (future.result() for future in sorted(done, key=lambda f: f.exception() is not None))
        finally:
            pool.shutdown(wait=False)

    def _review(self, clip: Any) -> tuple[str, Reply]:
        images = [base64.b64encode(jpeg).decode() for jpeg in _pictures(read_stills(clip), self.settings.images)]
        try:
            return clip.frames_key, self.ask(images)
        except (PassingFault, Refused) as fault:
            if isinstance(fault, PassingFault) and fault.server_is_down:
                raise ReelsiftError(f"cannot reach the review server at {self.url}: {fault}") from None
            return clip.frames_key, NoReply(str(fault))

    def post(self, path: str, body: dict[str, Any]) -> dict[str, Any]:
        return patiently(self.settings.attempts)(self._post_once, path, body)

    def _post_once(self, path: str, body: dict[str, Any]) -> dict[str, Any]:
        try:
            response = self._client.post(self.url + path, json=body)
        except httpx.RequestError as error:
            raise fault_of(error, self._without_key(f"{type(error).__name__}: {error}")) from None
        status, text = response.status_code, self._without_key(response.text)
        message = f"HTTP {status}: {' '.join(text.split())[:400]}"
        raise_if_passing(response, message)
        if status == 400 and "context" in text.lower():
            raise ReelsiftError(
                f"the frames do not fit the model's context ({message}); raise review.context_tokens or the "
                "server's own limit, or set review.images to sheet"
            )
        if status in (400, 413, 422):
            raise Refused(message)
        if status != 200:
            hint = f"; check the key in ${self.settings.api_key_env}" if status in (401, 403) else ""
            raise ReelsiftError(f"{self.url}{path} answered {message}{hint}")
        try:
            return dict(json.loads(text))
        except (ValueError, TypeError):
            raise PassingFault(f"the reply is not a JSON object: {message}") from None

    def _without_key(self, text: str) -> str:
        # A placeholder such as "none" or "0" is no secret, and would match inside answers.
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text


def _pictures(stills: list[bytes], layout: str) -> list[bytes]:
    frames = [decode_jpeg(still) for still in stills]
    if layout == "sheet":
        frames = [np.vstack([np.hstack(frames[:3]), np.hstack(frames[3:])])]
    below, beside = (max(0, SMALLEST_SIDE - side) for side in frames[0].shape[:2])
    if layout == "frames" and not below and not beside:
        return stills
    return [encode_jpeg(np.asarray(cv2.copyMakeBorder(f, 0, below, 0, beside, cv2.BORDER_CONSTANT))) for f in frames]
