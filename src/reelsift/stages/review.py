"""review: asks a model about every clip that the rules let through, and journals each answer as it comes."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from reelsift.config.settings import Settings
from reelsift.measures.context import MeasureContext
from reelsift.measures.registry import journals_of
from reelsift.models import builtin
from reelsift.models.answers import ServerWatch, keep_answers
from reelsift.models.backends import BACKENDS, chat_model
from reelsift.models.hub import Fetchable
from reelsift.models.journal_names import review_journal
from reelsift.models.request import ModelReply, ModelRequest, NoReply, Unreadable
from reelsift.models.vectors import embedder_files
from reelsift.selection.candidates import Candidates
from reelsift.selection.gates import gate_of_review
from reelsift.selection.rules import GOES_ON
from reelsift.stages import measure, score
from reelsift.stages.model_jobs import (
    GatedStage,
    count_waiting,
    evenly,
    is_whole_receipt,
    table_memory_mb,
    with_progress,
    write_receipt,
)
from reelsift.stages.stage import Experiment, Resources, Scope, Workload
from reelsift.storage.packs import PackFiles
from reelsift.video.stored_clip import clips_of

COLUMNS = {"review_accepted": bool, "review_confidence": float, "review_score": float, "review_reason": str}


def _models(settings: Settings) -> list[Fetchable]:
    if chat := chat_model(settings.review):
        return [chat] if chat.runs_in_job else []
    return [embedder_files(settings)]


def _resources(workload: Workload) -> Resources:
    backend = BACKENDS[workload.settings.review.backend]
    minutes = 20 + workload.clips * backend.seconds_per_review / 60
    if not _models(workload.settings):
        return Resources(mem_mb=table_memory_mb(workload), minutes=minutes)
    return Resources(
        threads=workload.cluster.gpu_threads,
        mem_mb=table_memory_mb(workload) + backend.memory_mb,
        minutes=minutes,
        gpu=workload.clips > 0,
        local_cores="all",
    )


STAGE = GatedStage(
    name="review",
    scope=Scope.GPU_PACK,
    follows=(score.STAGE, measure.STAGE),
    is_on=lambda settings: settings.review.backend != "none",
    gate=gate_of_review,
    depends_on=lambda settings: (vars(gate_of_review(settings)), review_journal(settings)),
    shared_by=lambda experiment: (experiment.fingerprints["score"], review_journal(experiment.settings)),
    models=_models,
    resources=_resources,
    is_whole=is_whole_receipt,
)


def run(packs: list[PackFiles], experiments: list[Experiment], context: MeasureContext, *, receipt: Path) -> None:
    """The experiments have the same reviewer, but may let different clips through to it."""
    candidates, settings = Candidates(packs), experiments[0].settings
    journal = review_journal(settings)
    tables = [candidates.ruled(experiment.settings) for experiment in experiments]
    wanted = pd.concat([clips[clips["verdict"] == GOES_ON] for clips in tables]).drop_duplicates("frames_key")
    earlier_scores = candidates.journals.answers(journal, ["review_score"])["review_score"]
    pending = wanted[~wanted["frames_key"].isin(earlier_scores.index)]
    unanswered = 0
    if len(pending):
        context.settings, context.journals = settings, candidates.journals
        with context:
            identity, replies = _ask(pending, context)
            replies = with_progress(receipt, map(_in_columns, replies), evenly(len(pending)))
            watch = None
            if chat := chat_model(settings.review):
                watch = ServerWatch("a review", int(earlier_scores.count()), context.chat(chat).answers_control)
            folder = candidates.journals.folder(journal)
            unanswered = keep_answers(folder, identity, COLUMNS, replies, watch, reason_column="review_reason")
    journals = [journal, *(name for e in experiments for name in journals_of(e.settings, "measure"))]
    reach = STAGE.reach(experiments, (pack.roster for pack in packs))
    write_receipt(receipt, candidates, journals, unanswered + count_waiting(tables), reach)


def _ask(clips: pd.DataFrame, context: MeasureContext) -> tuple[str, Iterator[ModelReply]]:
    """The model's identity, and its replies as they come."""
    if chat := chat_model(context.settings.review):
        model = context.chat(chat)
        requests = (ModelRequest(clip.key, clip.jpegs, "", clip.end_s - clip.start_s) for clip in clips_of(clips))
        return model.identity, model.review(requests)
    vectors = context.vectors()
    prompts = vectors.embedder.embed_texts(builtin.PROMPTS)
    replies = (
        ModelReply(key, builtin.judge(frames, prompts).model_dump())
        for keys, batch in vectors.of(clips)
        for key, frames in zip(keys, batch, strict=True)
    )
    return vectors.identity, replies


def _in_columns(reply: ModelReply) -> ModelReply:
    if isinstance(reply.answer, NoReply | Unreadable):
        return reply
    return reply._replace(answer={f"review_{name}": value for name, value in reply.answer.items()})
