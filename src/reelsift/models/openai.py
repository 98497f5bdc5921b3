"""Asking any server that speaks OpenAI's chat API: vLLM, llama.cpp, Gemini."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx

from reelsift.config.settings import Review
from reelsift.errors import ReelsiftError
from reelsift.gpu import check_gpu_is_loaded
from reelsift.models.chat import Chat, Refused, raise_if_aborted
from reelsift.models.request import Unreadable
from reelsift.models.server import GLANCE_S, authorisation, own_server
from reelsift.network.faults import PassingFault, is_loopback
from reelsift.storage.files import fingerprint

KEY_VARIABLES = ("VLLM_API_KEY", "LLAMA_API_KEY")  # Unlike a command line, these are hidden from other users.
NO_USAGE_REPORTS = {"VLLM_NO_USAGE_STATS": "1", "DO_NOT_TRACK": "1"}


class OpenAIChat(Chat):
    default_concurrency = 16

    def __init__(self, settings: Review, url: str, key: str) -> None:
        super().__init__(settings, url, key)
        self.identity = settings.model

    def complete(
        self, prompt: str, images: list[str], schema: dict[str, Any]
    ) -> tuple[str | Unreadable, tuple[int, int]]:
        pictures = [{"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{image}"}} for image in images]
        # No other field: Gemini refuses those that it does not know.
        reply = self.post(
            "/chat/completions",
            {
                "model": self.settings.model,
                "messages": [{"role": "user", "content": [*pictures, {"type": "text", "text": prompt}]}],
                "temperature": 0,
                "max_tokens": self.settings.max_answer_tokens,
                "response_format": {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}},
            },
        )
        if not reply.get("choices"):
            raise PassingFault(f"the reply holds no choice: {str(reply)[:300]}")
        choice = reply["choices"][0]
        message, finish_reason = choice.get("message") or {}, choice.get("finish_reason")
        raise_if_aborted(finish_reason)
        if message.get("refusal") or str(finish_reason).startswith("content_filter"):
            raise Refused(str(message.get("refusal") or finish_reason)[:300])
        content = str(message.get("content") or "")
        usage = reply.get("usage") or {}
        tokens = usage.get("prompt_tokens") or 0, usage.get("completion_tokens") or 0
        if finish_reason not in ("stop", None):
            return Unreadable(f"cut short ({finish_reason}) in {content[:300]!r}"), tokens
        return content, tokens


@contextmanager
def openai_chat(settings: Review, model_path: str) -> Iterator[OpenAIChat]:
    """With the server at `review.url`, or with one of the job's own, which has a key that nobody else knows."""
    if settings.url:
        yield OpenAIChat(settings, settings.url, _users_key(settings))
        return
    command = [
        w.replace("{model_path}", model_path).replace("{model}", settings.model) for w in settings.server_command
    ]
    key = secrets.token_hex(24)
    environment = dict.fromkeys(KEY_VARIABLES, key) | NO_USAGE_REPORTS
    with own_server(command, environment, "/v1/models", settings.startup_seconds, key=key) as url:
        check_gpu_is_loaded(command[0])
        yield OpenAIChat(settings, f"{url}/v1", key)


def digest_of_listing(settings: Review) -> str:
    """The fingerprint of what the server at `review.url` lists about the model. Empty if it lists nothing."""
    assert settings.url
    try:
        response = httpx.get(
            f"{settings.url.rstrip('/')}/models",
            headers=authorisation(_users_key(settings)),
            timeout=GLANCE_S,
            trust_env=not is_loopback(settings.url),
        )
        listed = response.raise_for_status().json()["data"]
        # llama.cpp has one model, and answers with it whatever name it is asked for.
        [model] = [entry for entry in listed if entry["id"] == settings.model] or listed
        # vLLM's `root` is what it loaded. Without the folder, since a server may move.
        source, sizes = Path(model.get("root") or model["id"]).name, model.get("meta") or {}
        return fingerprint(source, sizes.get("n_params"), sizes.get("size"))
    except (httpx.HTTPError, ValueError, LookupError, TypeError):
        return ""


def _users_key(settings: Review) -> str:
    key = os.environ.get(settings.api_key_env, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise ReelsiftError(f"${settings.api_key_env} holds characters that a key cannot have")
    return key
