"""Typed questions about pictures, and what a model says to them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple, Protocol, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from reelsift.config.content import Question

STRICT = ConfigDict(strict=True, allow_inf_nan=False, json_schema_extra={"additionalProperties": False})
TYPES: dict[str, type] = {"text": str, "boolean": bool, "number": float, "choice": str}
REFUSED = "refused by the server"
Shape = TypeVar("Shape", bound=BaseModel)


@dataclass(frozen=True)
class Unreadable:
    """The model replied, but not with an answer. A working model would say the same again."""

    reason: str


class Refusal(Unreadable):
    """The server turned this clip away, as a content filter does. It is stored like an unreadable answer."""

    @classmethod
    def because(cls, cause: str) -> "Refusal":
        return cls(f"{REFUSED}: {cause}")


@dataclass(frozen=True)
class NoReply:
    """The surroundings failed. This is never stored."""

    reason: str


class ModelReply(NamedTuple):
    key: str
    answer: Mapping[str, Any] | Unreadable | NoReply  # By column.
    tokens: tuple[int, int] = (0, 0)  # Read and written.


@dataclass(frozen=True)
class Form:
    """Questions that are asked together."""

    questions: Mapping[str, Question]
    language: str
    may_be_empty: bool = False

    @property
    def columns(self) -> dict[str, type]:
        return {name: TYPES[question.type] for name, question in self.questions.items()}

    @cached_property
    def prompt(self) -> str:
        lines = [
            f'"{name}" ({"one of " + ", ".join(q.choices) if q.choices else q.type}): {q.prompt}'
            for name, q in self.questions.items()
        ]
        return "\n".join([f"Reply with one JSON object, writing its texts in {self.language}:", *lines])

    @cached_property
    def shape(self) -> type[BaseModel]:
        # Under aliases, since a user's column may be called `json` or `copy`.
        fields: dict[str, Any] = {
            f"field_{number}": (Literal[tuple(q.choices)] if q.choices else TYPES[q.type], Field(alias=name))
            for number, (name, q) in enumerate(self.questions.items())
        }
        return create_model("Answers", __config__=STRICT, **fields)

    def checked(self, answer: Mapping[str, Any]) -> Mapping[str, Any] | Unreadable:
        answer = {name: value.strip() if isinstance(value, str) else value for name, value in answer.items()}
        empty = [name for name, value in answer.items() if value == "" and not self.may_be_empty]
        return Unreadable(f"{empty[0]} is empty") if empty else answer


class ModelRequest(NamedTuple):
    key: str
    stills: list[bytes]
    context: str  # What is said before the questions.
    duration_s: float | None = None  # Of the clip that the stills are spread over.


class FormFiller(Protocol):
    identity: str  # The model's digest or revision, for the record.

    def fill_in(self, form: Form, requests: Iterable[ModelRequest]) -> Iterator[ModelReply]:
        """Answers the form's questions about each request's pictures, in any order."""


class LanguageModel(FormFiller, Protocol):
    def review(self, requests: Iterable[ModelRequest]) -> Iterator[ModelReply]:
        """Judges each request's clip, in any order. An answer has the fields of `question.Answer`."""


def parse(text: str, shape: type[Shape]) -> Shape | Unreadable:
    """Servers do not enforce a schema's bounds, and some ignore the schema and wrap the object in Markdown."""
    braced = re.search(r"\{.*\}", text, re.DOTALL)
    try:
        return shape.model_validate_json(braced[0] if braced else text)
    except ValidationError as error:
        fault = error.errors()[0]
        return Unreadable(f"{' '.join([*map(str, fault['loc']), fault['msg']])} in {text[:300]!r}")
