"""What a reviewer is asked, and what it has to answer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from pydantic import BaseModel, ConfigDict, Field, ValidationError

if TYPE_CHECKING:
    import pandas as pd

PASS_MARK = 70
PROMPT = f"""You are choosing clips to train a video generation model. You see six frames of one clip, in order.

A good clip is one continuous scene with a clear subject and real action or camera movement. Animation is as good \
as live action.
A bad clip is any of these: a still picture; mainly text, titles, credits or slides; a montage, or frames from more \
than one shot; a flashback, fade or other transition; a subject that is largely hidden or cannot be made out.

Reply with one JSON object:
"accepted": true for a good clip, false for a bad one;
"confidence": from 0 to 1, how sure you are;
"score": from 0 to 100, {PASS_MARK} or more exactly when you accept;
"reason": one short sentence."""


class Answer(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False, json_schema_extra={"additionalProperties": False})

    accepted: bool
    confidence: float = Field(ge=0, le=1)
    score: float = Field(ge=0, le=100)
    reason: str


@dataclass(frozen=True)
class Unreadable:
    """The model replied, but not with an answer. Asking again would bring the same."""

    reason: str


@dataclass(frozen=True)
class NoReply:
    """The surroundings failed. This is never stored."""

    reason: str


Reply = Answer | Unreadable | NoReply


class Reviewer(Protocol):
    identity: str  # The model's digest or revision, for the record.

    def review(self, clips: "pd.DataFrame") -> Iterator[tuple[str, Reply]]:
        """Each clip's `frames_key` and reply, in any order."""


def parse_answer(text: str) -> Answer | Unreadable:
    """Servers do not enforce a schema's bounds, and some ignore the schema and wrap the object in Markdown."""
    braced = re.search(r"\{.*\}", text, re.DOTALL)
    try:
        return Answer.model_validate_json(braced[0] if braced else text)
    except ValidationError as error:
        fault = error.errors()[0]
        return Unreadable(f"{' '.join([*map(str, fault['loc']), fault['msg']])} in {text[:300]!r}")
