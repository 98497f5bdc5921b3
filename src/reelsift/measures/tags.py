"""Tags and topics: texts ranked against a clip's embedding. Raw cosines mean nothing, so only ranks are kept."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from reelsift.config.settings import Settings
from reelsift.errors import ReelsiftError
from reelsift.measures.measure import Measure, ModelFiles, Workbench, shipped
from reelsift.models.request import ModelReply
from reelsift.records import Floats

MOST_TAGS = 5
RUNNER_UP = 0.7  # Of the best tag's lead over the average one.


def embedder_weights(settings: Settings) -> tuple[ModelFiles]:
    return (ModelFiles(settings.embed.model, "open_clip_config.json"),)


def tags(settings: Settings) -> Measure:
    vocabulary = list(dict.fromkeys(settings.content.vocabulary or shipped("tags.txt").splitlines()))

    def answer(cosines: Floats) -> dict[str, str]:
        leads = cosines - cosines.mean()
        best = [vocabulary[i] for i in np.argsort(-leads)[:MOST_TAGS] if leads[i] >= RUNNER_UP * leads.max()]
        return {"tags": ", ".join(best), "tag": best[0]}

    return Measure(
        "tags", "measure", 30, 0.05, {"tags": str, "tag": str},
        lambda bench, clips: (ModelReply(key, answer(cosines)) for key, cosines in _cosines(bench, clips, vocabulary)),
        depends_on=vocabulary, weights=embedder_weights(settings),
    )  # fmt: skip


def topics(settings: Settings) -> Measure:
    """By how many standard deviations a topic fits the clip better than the shipped tags do."""
    own, background = dict(sorted(settings.content.topics.items())), shipped("tags.txt").splitlines()
    if not own:
        raise ReelsiftError("in the configuration: the measure topics needs content.topics")

    def answer(cosines: Floats) -> dict[str, float]:
        others = cosines[len(own) :]
        scores = ((cosines[: len(own)] - others.mean()) / others.std()).tolist()
        return {"topics": max(scores), **dict(zip(own, scores, strict=True))}

    texts = [*own.values(), *background]
    return Measure(
        "topics", "measure", 31, 0.05, dict.fromkeys(["topics", *own], float),
        lambda bench, clips: (ModelReply(key, answer(cosines)) for key, cosines in _cosines(bench, clips, texts)),
        depends_on=texts, weights=embedder_weights(settings),
    )  # fmt: skip


def _cosines(bench: Workbench, clips: pd.DataFrame, texts: list[str]) -> Iterator[tuple[str, Floats]]:
    vectors = bench.vectors()
    prompts = vectors.embedder.embed_texts([f"a picture of {text}" for text in texts])
    for keys, frames in vectors.of(clips):
        yield from zip(keys, frames.mean(axis=1, dtype=np.float32) @ prompts.T, strict=True)
