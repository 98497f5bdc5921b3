"""The settings that decide which clips reach a model, in a form that can be compared without looking at any clip.

If a finished job served a gate, a stricter one leaves the model nothing to do, and no job is queued for it.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from reelsift.config.section import Bound
from reelsift.config.settings import Settings
from reelsift.measures.registry import journals_of, measures_of
from reelsift.models.journal_names import review_journal
from reelsift.selection.bounds import REVIEW_COLUMNS
from reelsift.selection.rules import OUTRIGHT
from reelsift.storage.files import fingerprint

RULES_VERSION = 1  # Raise it whenever a change in the code changes which clips pass.


@dataclass(frozen=True)
class Gate:
    exact: str  # The fingerprint of the settings that have no stricter or looser value.
    floors: dict[str, float]  # The thresholds that are set. Upper limits are negated, so that higher is stricter.

    def is_within(self, other: "Gate") -> bool:
        """Whether every clip that passes this gate passes the other too."""
        is_as_strict = (self.floors.get(name, -math.inf) >= floor for name, floor in other.floors.items())
        return self.exact == other.exact and all(is_as_strict)


def gate_of_measures(settings: Settings) -> Gate:
    rules = _gate_of_rules(settings)
    content = settings.content.model_dump(include={"measure_rejected", "compared_caption"})
    return Gate(fingerprint(rules.exact, journals_of(settings, "measure"), content), rules.floors)


def gate_of_review(settings: Settings) -> Gate:
    rules = _gate_of_rules(settings)
    if cap := settings.caps.reviews:  # The cap fills the place of a rejected clip with one that it left out before.
        return Gate(fingerprint(vars(rules), cap), {})
    return rules


def gate_of_dedup(settings: Settings) -> Gate:
    """The clips that pass it are embedded too."""
    before, review = gate_of_review(settings), settings.review
    floors = before.floors | _floors_of_bounds(settings, REVIEW_COLUMNS)
    if review.backend == "none":
        return Gate(before.exact, floors)
    floors |= {"review.min_score": review.min_score, "review.min_confidence": review.min_confidence}
    return Gate(fingerprint(before.exact, review_journal(settings)), floors)


def _gate_of_rules(settings: Settings) -> Gate:
    score = settings.score
    later = {*REVIEW_COLUMNS, *(c for measure in measures_of(settings, "sound", "caption") for c in measure.columns)}
    floors = {"score.min_score": score.min_score}
    for name, bound in settings.videos:
        floors |= _floors(f"videos.{name}", bound)
    for name, _, side in OUTRIGHT:
        limit = getattr(score.reject, name)
        floors |= _floors(f"score.reject.{name}", Bound(min=limit) if side == "below" else Bound(max=limit))
    floors |= _floors_of_bounds(settings, set(score.bounds) - later)
    # Each of these only turns clips away, so having it is stricter than lacking it.
    floors |= {f"keep {column} {values}": 1 for column, values in settings.content.keep.items() if column not in later}
    floors |= dict.fromkeys(journals_of(settings, "measure"), 1)
    exact = score.weights.model_dump(), settings.caps.candidates, settings.content.compared_caption
    return Gate(fingerprint(RULES_VERSION, exact, settings.rule_columns), floors)


def _floors_of_bounds(settings: Settings, columns: Iterable[str]) -> dict[str, float]:
    floors: dict[str, float] = {}
    for column in settings.score.bounds.keys() & columns:
        # Even a bound without limits holds back the clips that lack a value.
        floors |= {f"has {column}": 1} | _floors(f"score.bounds.{column}", settings.score.bounds[column])
    return floors


def _floors(name: str, bound: Bound) -> dict[str, float]:
    floors = {} if bound.min is None else {f"{name}.min": bound.min}
    return floors if bound.max is None else floors | {f"{name}.max": -bound.max}
