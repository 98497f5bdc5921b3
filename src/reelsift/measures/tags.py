"""Tags and topics: texts ranked against a clip's embedding. Raw cosines mean nothing, so only ranks are kept."""

from collections.abc import Callable, Iterable, Iterator, Mapping

import numpy as np

from reelsift.config.settings import Settings
from reelsift.errors import ReelsiftError
from reelsift.measures.context import MeasureContext
from reelsift.measures.measure import Measure, Run, shipped
from reelsift.models.request import ModelReply
from reelsift.models.vectors import embedder_files
from reelsift.records import Floats
from reelsift.video.stored_clip import StoredClip

MOST_TAGS = 5
RUNNER_UP = 0.7  # Of the best tag's lead over the average one.


def tags(settings: Settings) -> Measure:
    vocabulary = list(dict.fromkeys(settings.content.vocabulary or shipped("tags.txt").splitlines()))

    def answer(cosines: Floats) -> dict[str, str]:
        leads = cosines - cosines.mean()
        best = [vocabulary[i] for i in np.argsort(-leads)[:MOST_TAGS] if leads[i] >= RUNNER_UP * leads.max()]
        return {"tags": ", ".join(best), "tag": best[0]}

    return Measure(
        name="tags",
        stage="measure",
        rank=30,
        seconds_per_clip=0.05,
        columns={"tags": str, "tag": str},
        run=_comparing_with(vocabulary, answer),
        depends_on=vocabulary,
        weights=(embedder_files(settings),),
    )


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
        name="topics",
        stage="measure",
        rank=31,
        seconds_per_clip=0.05,
        columns=dict.fromkeys(["topics", *own], float),
        run=_comparing_with(texts, answer),
        depends_on=texts,
        weights=(embedder_files(settings),),
    )


def _comparing_with(texts: list[str], answer: Callable[[Floats], Mapping[str, object]]) -> Run:
    """`answer` makes a clip's columns from the cosines between the clip and the texts."""

    def run(context: MeasureContext, clips: Iterable[StoredClip]) -> Iterator[ModelReply]:
        vectors = context.vectors()
        prompts = vectors.embedder.embed_texts([f"a picture of {text}" for text in texts])
        for keys, frames in vectors.of(context.pending):
            cosines = frames.mean(axis=1, dtype=np.float32) @ prompts.T
            yield from (ModelReply(key, answer(own)) for key, own in zip(keys, cosines, strict=True))

    return run
