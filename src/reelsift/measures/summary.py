"""Texts that a language model writes from a clip's other columns, without seeing it."""

from collections.abc import Callable, Mapping

import pandas as pd

from reelsift.config.content import Question
from reelsift.config.settings import Settings
from reelsift.measures.measure import Measure, compared_caption, shipped, text_column
from reelsift.measures.prompted import needs_server, prompted_measure
from reelsift.models.request import Form

HEARD = {"audio_tags": "Sounds", "speech": "Words spoken"}
SEEN = {"frame_captions": "Captions of single frames", "tags": "Tags", "subtitles": "Subtitles"}


def summary(settings: Settings) -> Measure:
    def context(clips: pd.DataFrame) -> pd.Series:
        captioned = clips.assign(caption=compared_caption(clips, "caption"))
        return _notes(captioned, {"caption": "Caption", **SEEN, **HEARD})

    return _written("summary", 80, settings, settings.caption.summary_prompt or shipped("summary.txt"), context)


def sound_description(settings: Settings) -> Measure:
    prompt = shipped("sound.txt")
    return _written("sound_description", 70, settings, prompt, lambda clips: _notes(clips, HEARD), tuple(HEARD))


def _written(
    name: str,
    rank: int,
    settings: Settings,
    prompt: str,
    context: Callable[[pd.DataFrame], pd.Series],
    needs: tuple[str, ...] = (),
) -> Measure:
    needs_server(settings, name)
    form = Form({name: Question(prompt=prompt)}, settings.caption.language)
    return prompted_measure(name, rank, settings, form, context, None, needs)


def _notes(clips: pd.DataFrame, titles: Mapping[str, str]) -> pd.Series:
    """Null for a clip about which nothing is known."""
    notes = pd.Series("", index=clips.index, dtype="str")
    for column, title in titles.items():
        notes += (f"\n{title}: " + text_column(clips, column)).fillna("")
    return "Notes on one video clip:" + notes.where(notes != "")
