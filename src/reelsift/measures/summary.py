"""Texts that a language model writes from a clip's other columns, without seeing it."""

from collections.abc import Mapping

import pandas as pd

from reelsift.config.content import Question
from reelsift.config.settings import Settings
from reelsift.measures.columns import compared_caption, text_column
from reelsift.measures.measure import Measure, shipped
from reelsift.measures.prompted import prompted_measure, refuse_builtin_captioner
from reelsift.models.request import Form

HEARD = {"audio_tags": "Sounds", "speech": "Words spoken"}
SEEN = {"frame_captions": "Captions of single frames", "tags": "Tags", "subtitles": "Subtitles"}


def summary(settings: Settings) -> Measure:
    def notes(clips: pd.DataFrame) -> pd.Series:
        captioned = clips.assign(caption=compared_caption(clips, "caption"))
        return _notes(captioned, {"caption": "Caption", **SEEN, **HEARD})

    form = _form(settings, "summary", settings.caption.summary_prompt or shipped("summary.txt"))
    return prompted_measure(settings, name="summary", rank=80, form=form, preamble=notes, stills=None)


def sound_description(settings: Settings) -> Measure:
    return prompted_measure(
        settings,
        name="sound_description",
        rank=70,
        form=_form(settings, "sound_description", shipped("sound.txt")),
        preamble=lambda clips: _notes(clips, HEARD),
        stills=None,
        needs=tuple(HEARD),
    )


def _form(settings: Settings, column: str, prompt: str) -> Form:
    refuse_builtin_captioner(settings, column)
    return Form({column: Question(prompt=prompt)}, settings.caption.language)


def _notes(clips: pd.DataFrame, titles: Mapping[str, str]) -> pd.Series:
    """Null for a clip about which nothing is known."""
    notes = pd.Series("", index=clips.index, dtype="str")
    for column, title in titles.items():
        notes += (f"\n{title}: " + text_column(clips, column)).fillna("")
    return "Notes on one video clip:" + notes.where(notes != "")
