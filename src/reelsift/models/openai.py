"""Asking any server that speaks OpenAI's chat API: vLLM, llama.cpp, Gemini."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from reelsift.config.settings import Review
from reelsift.errors import ReelsiftError
from reelsift.gpu import check_gpu_is_loaded
from reelsift.models.chat import Chat
from reelsift.models.request import Unreadable
from reelsift.models.server import own_server
from reelsift.network.faults import PassingFault


class OpenAIChat(Chat):
    default_concurrency = 16

    def __init__(self, settings: Review, url: str) -> None:
        key = "" if settings.starts_server else os.environ.get(settings.api_key_env, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise ReelsiftError(f"${settings.api_key_env} holds characters that a key cannot have")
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
        content = str((choice.get("message") or {}).get("content") or "")
        usage = reply.get("usage") or {}
        tokens = usage.get("prompt_tokens") or 0, usage.get("completion_tokens") or 0
        if choice.get("finish_reason") not in ("stop", None):
            return Unreadable(f"cut short ({choice['finish_reason']}) in {content[:300]!r}"), tokens
        return content, tokens


@contextmanager
def openai_server(settings: Review, model_path: str) -> Iterator[str]:
    command = [
        w.replace("{model_path}", model_path).replace("{model}", settings.model) for w in settings.server_command
    ]
    with own_server(command, {}, "/v1/models", settings.startup_seconds) as url:
        check_gpu_is_loaded(command[0])
        yield f"{url}/v1"
