"""What a reviewer is asked, and what it has to answer."""

from pydantic import BaseModel, Field

from reelsift.models.request import STRICT

PASS_MARK = 70
CRITERIA = """You are choosing clips to train a video generation model. You see six frames of one clip, in order.

A good clip is one continuous scene with a clear subject and real action or camera movement. Animation is as good \
as live action.
A bad clip is any of these: a still picture; mainly text, titles, credits or slides; a montage, or frames from more \
than one shot; a flashback, fade or other transition; a subject that is largely hidden or cannot be made out."""
PROMPT = f"""{CRITERIA}

Reply with one JSON object:
"accepted": true for a good clip, false for a bad one;
"confidence": from 0 to 1, how sure you are;
"score": from 0 to 100, {PASS_MARK} or more exactly when you accept;
"reason": one short sentence."""


class Answer(BaseModel):
    model_config = STRICT

    accepted: bool
    confidence: float = Field(ge=0, le=1)
    score: float = Field(ge=0, le=100)
    reason: str
