"""review: asks a model about every clip that the rules let through, and journals each answer as it comes."""

import time
from collections.abc import Iterator
from contextlib import ExitStack

import pandas as pd
import pyarrow as pa

from reelsift.errors import ReelsiftError
from reelsift.models import builtin
from reelsift.models.question import Answer, NoReply, Reply, Reviewer, Unreadable
from reelsift.planning.plan import Plan
from reelsift.stages.asking import model_of, record_done, unanswered, wanted
from reelsift.stages.embed import FrameVectors
from reelsift.stages.fetch import fetched_path
from reelsift.storage.journal import JournalWriter
from reelsift.storage.layout import Job

GIVE_UP_AFTER = 8  # Clips in a row without a reply: the fault is the server's, not theirs.


def review(plan: Plan, job: Job, threads: int) -> None:
    clips = unanswered(plan, job)
    faults = _ask(plan, job, clips, threads) if len(clips) else []
    if faults and len(faults) == len(wanted(plan, job)):
        raise ReelsiftError(f"the review server answered for no clip: {faults[-1]}")
    record_done(plan, job, asked=len(clips), left=len(faults))


def _ask(plan: Plan, job: Job, clips: pd.DataFrame, threads: int) -> list[str]:
    """Returns why each clip that got no reply did not."""
    faults, in_a_row = [], 0
    with ExitStack() as stack:
        reviewer = _open_reviewer(plan, job, threads, stack)
        folder = plan.layout.journal(model_of(plan, job), plan.packs_of(job)[0].gpu_pack)
        journal, started = stack.enter_context(JournalWriter(folder)), time.monotonic()
        for key, reply in reviewer.review(clips):
            if isinstance(reply, NoReply):
                print(f"no reply for {key}: {reply.reason}", flush=True)
                faults.append(reply.reason)
                if (in_a_row := in_a_row + 1) >= GIVE_UP_AFTER:
                    raise ReelsiftError(f"the review server failed for {in_a_row} clips in a row: {reply.reason}")
                continue
            journal.append([key], time.monotonic() - started, model=[reviewer.identity], **_columns(reply))
            started, in_a_row = time.monotonic(), 0
    return faults


def _columns(reply: Answer | Unreadable) -> dict[str, pa.Array]:
    types = {"accepted": pa.bool_(), "confidence": pa.float64(), "score": pa.float64(), "reason": pa.string()}
    return {f"review_{name}": pa.array([getattr(reply, name, None)], kind) for name, kind in types.items()}


def _open_reviewer(plan: Plan, job: Job, threads: int, stack: ExitStack) -> Reviewer:
    settings = plan.settings_of(job).review
    if settings.backend == "ollama":
        from reelsift.models.ollama import OllamaReviewer, ollama_server

        return OllamaReviewer(settings, settings.url or stack.enter_context(ollama_server(settings)))
    if settings.backend == "openai":
        from reelsift.models.openai import OpenAIReviewer, openai_server

        return OpenAIReviewer(
            settings, settings.url or stack.enter_context(openai_server(settings, fetched_path(plan, job)))
        )
    return _BuiltinReviewer(FrameVectors(plan, job, threads))


class _BuiltinReviewer:
    def __init__(self, vectors: FrameVectors) -> None:
        self._vectors = vectors
        self._prompts = vectors.embedder.embed_texts(builtin.PROMPTS)
        self.identity = vectors.identity

    def review(self, clips: pd.DataFrame) -> Iterator[tuple[str, Reply]]:
        for keys, batch in self._vectors.of(clips):
            yield from zip(keys, (builtin.judge(frames, self._prompts) for frames in batch), strict=True)
