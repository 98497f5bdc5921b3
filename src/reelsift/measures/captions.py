"""A dense and a short caption of a clip, and captions of single frames."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from reelsift.config.content import Question
from reelsift.config.settings import Settings
from reelsift.measures.measure import Measure, Workbench, shipped, text_column
from reelsift.measures.prompted import fixed_context, prompted_measure, server_of
from reelsift.models.request import Form, ModelReply, ModelRequest, NoReply, Unreadable
from reelsift.storage.scans import read_stills

ONE_CLIP = "These are frames of one video clip, in order."
CAMERA = {"static": "is still", "pan": "pans ", "tilt": "tilts ", "zoom": "zooms ", "shake": "is shaky"}
CAPTIONED_FRAMES = (0, 3, 5)


def caption(settings: Settings) -> Measure:
    own, has_server = settings.caption, server_of(settings) is not None
    prompts = {
        "caption": own.prompt or shipped("caption.txt" if has_server else "caption_builtin.txt"),
        "caption_short": own.short_prompt or shipped("caption_short.txt"),
    }
    form = Form({name: Question(prompt=prompt) for name, prompt in prompts.items()}, own.language)
    # Each picture costs the small model as much as a whole caption.
    return prompted_measure(
        "caption", 40, settings, form, _with_camera, slice(None) if has_server else slice(1, None, 3)
    )


def _with_camera(clips: pd.DataFrame) -> pd.Series:
    """Six stills hide how the camera moves."""
    verbs = text_column(clips, "camera_motion").map(CAMERA).astype("str")
    sentence = " The camera " + verbs + text_column(clips, "camera_direction").fillna("") + "."
    return ONE_CLIP + sentence.fillna("")


def frame_captions(settings: Settings) -> Measure:
    own = settings.caption
    form = Form({"frame_captions": Question(prompt=own.frame_prompt or shipped("frame.txt"))}, own.language)

    def run(bench: Workbench, clips: pd.DataFrame) -> Iterator[ModelReply]:
        requests = (
            ModelRequest(f"{clip.key} {index}", [still], "")
            for clip in clips.itertuples()
            for index, still in enumerate(read_stills(clip))
            if index in CAPTIONED_FRAMES
        )
        return _by_clip(bench.language_model().fill_in(form, requests))

    one = prompted_measure("frame_captions", 60, settings, form, fixed_context(""), slice(None))
    return replace(one, run=run, seconds=one.seconds * len(CAPTIONED_FRAMES))


def _by_clip(replies: Iterator[ModelReply]) -> Iterator[ModelReply]:
    waiting: defaultdict[str, dict[str, ModelReply]] = defaultdict(dict)
    for said in replies:
        key, index = said.key.split()
        waiting[key][index] = said
        if len(waiting[key]) == len(CAPTIONED_FRAMES):
            frames = [said for _, said in sorted(waiting.pop(key).items())]
            tokens = sum(said.tokens[0] for said in frames), sum(said.tokens[1] for said in frames)
            texts = [said.answer["frame_captions"] for said in frames if isinstance(said.answer, dict)]
            faults = [said.answer for kind in (NoReply, Unreadable) for said in frames if isinstance(said.answer, kind)]
            yield ModelReply(
                key, faults[0] if faults else {"frame_captions": json.dumps(texts, ensure_ascii=False)}, tokens
            )
