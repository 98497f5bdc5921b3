"""A dense and a short caption of a clip, and captions of single frames."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

import pandas as pd

from reelsift.config.content import Question
from reelsift.config.settings import Settings
from reelsift.measures.columns import text_column
from reelsift.measures.context import MeasureContext
from reelsift.measures.measure import Measure, shipped
from reelsift.measures.prompted import chat_model_for_words, fixed_preamble, model_for_words, prompted_measure
from reelsift.models.request import Form, ModelReply, ModelRequest, NoReply, Unreadable
from reelsift.video.stored_clip import StoredClip

ONE_CLIP = "These are frames of one video clip, in order."
CAMERA = {"static": "is still", "pan": "pans ", "tilt": "tilts ", "zoom": "zooms ", "shake": "is shaky"}
CAPTIONED_FRAMES = (0, 3, 5)


def caption(settings: Settings) -> Measure:
    own, is_large = settings.caption, chat_model_for_words(settings) is not None
    prompts = {
        "caption": own.prompt or shipped("caption.txt" if is_large else "caption_builtin.txt"),
        "caption_short": own.short_prompt or shipped("caption_short.txt"),
    }
    form = Form({name: Question(prompt=prompt) for name, prompt in prompts.items()}, own.language)
    # Each picture costs the small model as much as a whole caption.
    stills = slice(None) if is_large else slice(1, None, 3)
    return prompted_measure(settings, name="caption", rank=40, form=form, preamble=_with_camera, stills=stills)


def _with_camera(clips: pd.DataFrame) -> pd.Series:
    """Six stills hide how the camera moves."""
    verbs = text_column(clips, "camera_motion").map(CAMERA).astype("str")
    sentence = " The camera " + verbs + text_column(clips, "camera_direction").fillna("") + "."
    return ONE_CLIP + sentence.fillna("")


def frame_captions(settings: Settings) -> Measure:
    own = settings.caption
    form = Form({"frame_captions": Question(prompt=own.frame_prompt or shipped("frame.txt"))}, own.language)

    def run(context: MeasureContext, clips: Iterable[StoredClip]) -> Iterator[ModelReply]:
        requests = (
            ModelRequest(f"{clip.key} {index}", [still], "")
            for clip in clips
            for index, still in enumerate(clip.jpegs)
            if index in CAPTIONED_FRAMES
        )
        return _by_clip(context.language_model(model_for_words(settings)).fill_in(form, requests))

    one = prompted_measure(settings, name="frame_captions", rank=60, form=form, preamble=fixed_preamble(""))
    return replace(one, run=run, seconds_per_clip=one.seconds_per_clip * len(CAPTIONED_FRAMES))


def _by_clip(replies: Iterator[ModelReply]) -> Iterator[ModelReply]:
    waiting: defaultdict[str, dict[str, ModelReply]] = defaultdict(dict)
    for reply in replies:
        key, index = reply.key.split()
        waiting[key][index] = reply
        if len(waiting[key]) == len(CAPTIONED_FRAMES):
            frames = [reply for _, reply in sorted(waiting.pop(key).items())]
            tokens = sum(reply.tokens[0] for reply in frames), sum(reply.tokens[1] for reply in frames)
            texts = [reply.answer["frame_captions"] for reply in frames if isinstance(reply.answer, dict)]
            faults = [
                reply.answer for kind in (NoReply, Unreadable) for reply in frames if isinstance(reply.answer, kind)
            ]
            yield ModelReply(
                key, faults[0] if faults else {"frame_captions": json.dumps(texts, ensure_ascii=False)}, tokens
            )
