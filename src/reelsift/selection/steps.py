"""The walk through a stage's optional measures, in which each sees only the clips that those before it let through."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import pandas as pd

from reelsift.config.settings import Settings
from reelsift.measures.measure import Measure, MeasureStage
from reelsift.measures.registry import measures_of
from reelsift.selection.candidates import Candidates
from reelsift.selection.measured import apply_measure, keys_wanted

View = tuple[Settings, pd.DataFrame]  # An experiment, and the clips with the verdicts that it has given so far.


@dataclass(frozen=True)
class Step:
    measure: Measure
    settings: Settings
    candidates: pd.DataFrame
    pending: pd.DataFrame  # One clip for each `key` that has no answer yet.

    def among(self, video_ids: list[str]) -> "Step":
        return replace(self, pending=self.pending[self.pending["video_id"].isin(video_ids)])


def steps(candidates: Candidates, stage: MeasureStage, views: list[View], are_taken: bool) -> Iterator[Step]:
    """The measures that have clips left to measure. The experiments take turns, so that they share a loaded model.

    If the steps `are_taken`, each gates the next by its answers. Otherwise a clip without an answer goes on.
    """
    asked = defaultdict[str, set[str]](set)
    tables = [clips for _, clips in views]
    turns = [(measure, place) for place, (settings, _) in enumerate(views) for measure in measures_of(settings, stage)]
    for measure, place in sorted(turns, key=lambda turn: (turn[0].rank, turn[0].name, turn[0].journal)):
        settings, clips = views[place][0], tables[place]
        wanted = clips.assign(key=keys_wanted(clips, measure, settings))
        pending = unanswered(candidates, measure, wanted[~wanted["key"].isin(asked[measure.journal])])
        asked[measure.journal].update(pending["key"])
        if len(pending):
            yield Step(measure, settings, clips, pending)
        tables[place] = apply_measure(clips, measure, candidates.answers(measure), settings, has_run=are_taken)


def unanswered(candidates: Candidates, measure: Measure, clips: pd.DataFrame) -> pd.DataFrame:
    clips = clips.dropna(subset="key").drop_duplicates("key")
    return clips[~clips["key"].isin(candidates.answers(measure).index)]


def with_answers(
    candidates: Candidates, stage: MeasureStage, settings: Settings, clips: pd.DataFrame, has_run: bool = True
) -> pd.DataFrame:
    """Adds the columns of a stage's measures, and the verdicts that follow from them."""
    for measure in measures_of(settings, stage):
        clips = apply_measure(clips, measure, candidates.answers(measure), settings, has_run)
    return clips
