"""The shipped questions and the user's own, asked in one request."""

from functools import cache

import pandas as pd
import yaml

from reelsift.config.content import Question
from reelsift.config.settings import Settings
from reelsift.measures.captions import ONE_CLIP
from reelsift.measures.measure import Measure, compared_caption, shipped
from reelsift.measures.prompted import fixed_context, needs_server, prompted_measure
from reelsift.models.request import Form


@cache
def shipped_questions() -> dict[str, Question]:
    return {name: Question(**question) for name, question in yaml.safe_load(shipped("questions.yaml")).items()}


def asked(settings: Settings) -> dict[str, Question]:
    chosen = {name: question for name, question in shipped_questions().items() if name in settings.measures}
    return dict(sorted((chosen | settings.content.questions).items()))


def questions(settings: Settings) -> Measure:
    form = Form(asked(settings), settings.caption.language, may_be_empty=True)
    needs_server(settings, f"questions such as {next(iter(form.questions))}")
    return prompted_measure("questions", 30, settings, form, fixed_context(ONE_CLIP), slice(None))


def caption_is_true(settings: Settings) -> Measure:
    needs_server(settings, "caption_is_true")
    form = Form({"caption_is_true": Question(prompt=shipped("caption_is_true.txt"), type="boolean")}, "English")

    def context(clips: pd.DataFrame) -> pd.Series:
        return f"{ONE_CLIP} Its caption is: " + compared_caption(clips, settings.content.compared_caption)

    return prompted_measure("caption_is_true", 50, settings, form, context, slice(None))
