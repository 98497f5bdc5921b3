"""review: asks a model about every clip that the rules let through, and journals each answer as it comes."""

from collections.abc import Iterator
from contextlib import ExitStack

import numpy as np
import pandas as pd

from reelsift.errors import ReelsiftError
from reelsift.jobs.asking import keep_answers, model_of, record_done, unanswered, wanted, with_progress
from reelsift.jobs.vectors import FrameVectors
from reelsift.jobs.weights import fetched_path
from reelsift.models import builtin
from reelsift.models.question import PROMPT, Answer
from reelsift.models.request import ModelReply, ModelRequest, NoReply, Unreadable
from reelsift.planning.plan import Plan
from reelsift.storage.layout import Job
from reelsift.storage.scans import read_stills

COLUMNS = {"review_accepted": bool, "review_confidence": float, "review_score": float, "review_reason": str}


def review(plan: Plan, job: Job, threads: int) -> None:
    clips = unanswered(plan, job)
    faults = _ask(plan, job, clips, threads) if len(clips) else []
    if faults and len(faults) == len(wanted(plan, job)):
        raise ReelsiftError(f"the review server answered for no clip: {faults[-1]}")
    record_done(plan, job, asked=len(clips), left=len(faults))


def _ask(plan: Plan, job: Job, clips: pd.DataFrame, threads: int) -> list[str]:
    """Returns why each clip that got no reply did not."""
    settings = plan.settings_of(job).review
    with ExitStack() as stack:
        if settings.backend == "builtin":
            vectors = FrameVectors.of_job(plan, job, threads)
            identity, prompts = vectors.identity, vectors.embedder.embed_texts(builtin.PROMPTS)
            replies: Iterator[ModelReply] = (
                ModelReply(key, builtin.judge(frames, prompts).model_dump())
                for keys, batch in vectors.of(clips)
                for key, frames in zip(keys, batch, strict=True)
            )
        else:
            from reelsift.models.backends import open_chat

            chat = open_chat(settings, fetched_path(plan, job), stack)
            requests = (ModelRequest(clip.frames_key, read_stills(clip), PROMPT) for clip in clips.itertuples())
            identity, replies = chat.identity, chat.ask(Answer, requests)
        folder = plan.layout.journal(model_of(plan, job), plan.packs_of(job)[0].gpu_pack)
        replies = with_progress(plan, job, replies, np.linspace(0, 1, len(clips), endpoint=False))
        return keep_answers(folder, identity, COLUMNS, map(_in_columns, replies), from_server=True)


def _in_columns(said: ModelReply) -> ModelReply:
    """An unreadable answer has a reason and nothing else."""
    if isinstance(said.answer, NoReply):
        return said
    answer = {"reason": said.answer.reason} if isinstance(said.answer, Unreadable) else said.answer
    return said._replace(answer={f"review_{name}": value for name, value in answer.items()})
