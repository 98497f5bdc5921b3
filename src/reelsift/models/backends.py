"""Opening the chat server that the settings name."""

from contextlib import ExitStack

from reelsift.config.settings import Review
from reelsift.models.chat import Chat


def open_chat(settings: Review, model_path: str, stack: ExitStack) -> Chat:
    """A server that this starts ends with `stack`."""
    if settings.backend == "ollama":
        from reelsift.models.ollama import OllamaChat, ollama_server

        return OllamaChat(settings, settings.url or stack.enter_context(ollama_server(settings)))
    from reelsift.models.openai import OpenAIChat, openai_server

    return OpenAIChat(settings, settings.url or stack.enter_context(openai_server(settings, model_path)))
