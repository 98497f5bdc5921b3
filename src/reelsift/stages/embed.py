"""embed: a vector for every clip that review let through."""

from collections import deque

import numpy as np

from reelsift.jobs.asking import record_done, unanswered, with_progress
from reelsift.jobs.vectors import FrameVectors
from reelsift.planning.plan import Plan
from reelsift.storage.layout import Job


def embed(plan: Plan, job: Job, threads: int) -> None:
    clips = unanswered(plan, job)
    if len(clips):
        keys = (key for keys, _ in FrameVectors.of_job(plan, job, threads).compute(clips) for key in keys)
        deque(with_progress(plan, job, keys, np.linspace(0, 1, len(clips), endpoint=False)), 0)
    record_done(plan, job, len(clips), left=0)
