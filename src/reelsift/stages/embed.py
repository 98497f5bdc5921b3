"""embed: a vector for every clip that review let through."""

from reelsift.jobs.asking import record_done, unanswered
from reelsift.jobs.vectors import FrameVectors
from reelsift.planning.plan import Plan
from reelsift.storage.layout import Job


def embed(plan: Plan, job: Job, threads: int) -> None:
    clips = unanswered(plan, job)
    asked = sum(len(keys) for keys, _ in FrameVectors.of_job(plan, job, threads).compute(clips)) if len(clips) else 0
    record_done(plan, job, asked, left=0)
