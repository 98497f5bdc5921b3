"""The shipped questions and the user's own, asked in one request."""

from functools import cache

import pandas as pd
import yaml

from reelsift.config.content import Question
from reelsift.config.settings import Settings
from reelsift.measures.captions import ONE_CLIP
from reelsift.measures.columns import compared_caption
from reelsift.measures.measure import Measure, shipped
from reelsift.measures.prompted import (
    fixed_preamble,
    prompted_measure,
    refuse_builtin_captioner,
)
from reelsift.models.request import Form


@cache
def shipped_questions() -> dict[str, Question]:
    return {name: Question(**question) for name, question in yaml.safe_load(shipped("questions.yaml")).items()}


def asked(settings: Settings) -> dict[str, Question]:
    chosen = {name: question for name, question in shipped_questions().items() if name in settings.measures}
    return dict(sorted((chosen | settings.content.questions).items()))


def questions(settings: Settings) -> Measure:
    form = Form(asked(settings), settings.caption.language, may_be_empty=True)
    refuse_builtin_captioner(settings, f"questions such as {next(iter(form.questions))}")
    return prompted_measure(settings, name="questions", rank=30, form=form, preamble=fixed_preamble(ONE_CLIP))


def caption_is_true(settings: Settings) -> Measure:
    refuse_builtin_captioner(settings, "caption_is_true")
    form = Form({"caption_is_true": Question(prompt=shipped("caption_is_true.txt"), type="boolean")}, "English")

    def preamble(clips: pd.DataFrame) -> pd.Series:
        return f"{ONE_CLIP} Its caption is: " + compared_caption(clips, settings.content.compared_caption)

    return prompted_measure(settings, name="caption_is_true", rank=50, form=form, preamble=preamble)
