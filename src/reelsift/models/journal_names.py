"""The names of the journals of review and embed. They cover all that the answers depend on, and must stay stable."""

from reelsift.config.settings import Settings
from reelsift.models.backends import chat_model
from reelsift.models.question import PROMPT
from reelsift.storage.files import fingerprint

# Raise one whenever a change in the code changes its answers.
EMBEDDER_VERSION = 1
BUILTIN_REVIEWER_VERSION = 1


def embed_journal(settings: Settings) -> str:
    return "embed-" + fingerprint(EMBEDDER_VERSION, settings.embed.model)


def review_journal(settings: Settings) -> str:
    review = settings.review
    if review.backend != "none" and not chat_model(review):
        return "review-" + fingerprint(BUILTIN_REVIEWER_VERSION, embed_journal(settings))
    model = review.name_in_journals
    return "review-" + fingerprint(review.backend, model, review.images, review.max_answer_tokens, PROMPT)
