"""Names for results: each covers exactly the settings that its stage's results depend on."""

from reelsift.config.settings import Settings
from reelsift.measures.registry import journals_of
from reelsift.models.question import PROMPT
from reelsift.storage.files import fingerprint

# Raise a stage's number whenever a change in the code changes its results.
VERSIONS = {
    "ffprobe": 1, "split": 2, "score": 3, "rules": 1, "builtin": 1, "embed": 1, "dedup": 2, "select": 1, "export": 1
}  # fmt: skip

LISTED = "listed"  # No setting bears on the download stage.
PROBE = fingerprint(VERSIONS["ffprobe"])


def split(settings: Settings) -> str:
    own = settings.split.model_dump(exclude={"stall_seconds"})
    return fingerprint(PROBE, VERSIONS["split"], own, settings.clips.model_dump())


def score(settings: Settings) -> str:
    return fingerprint(split(settings), VERSIONS["score"])


def embedder(settings: Settings) -> str:
    return "embed-" + fingerprint(VERSIONS["embed"], settings.embed.model)


def reviewer(settings: Settings) -> str:
    review = settings.review
    if review.backend == "builtin":
        return "review-" + fingerprint(VERSIONS["builtin"], embedder(settings))
    return "review-" + fingerprint(review.backend, review.model, review.images, review.max_answer_tokens, PROMPT)


def rule_gate(settings: Settings) -> str:
    """What decides which clips go on to review."""
    own = settings.model_dump(include={"videos": True, "score": True, "caps": {"candidates", "reviews"}})
    return fingerprint(score(settings), VERSIONS["rules"], own, journals_of(settings, "measure"))


def review_gate(settings: Settings) -> str:
    """What decides which clips go on to be embedded."""
    review = settings.review
    own = review.backend != "none" and (reviewer(settings), review.min_score, review.min_confidence)
    return fingerprint(rule_gate(settings), own)


def dedup(settings: Settings) -> str:
    own = settings.dedup.model_dump(exclude={"reference"})
    vectors = settings.embed.enabled and embedder(settings)
    return fingerprint(review_gate(settings), VERSIONS["dedup"], own, vectors, settings.caps.selected)
