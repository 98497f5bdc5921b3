"""What the two model stages share: which clips are left to ask about, and the note that a job is done."""

import pandas as pd

from reelsift.planning import fingerprints
from reelsift.planning.plan import Plan
from reelsift.stages import candidates
from reelsift.storage.files import write_json
from reelsift.storage.layout import Job
from reelsift.verdicts.rules import GOES_ON


def model_of(plan: Plan, job: Job) -> str:
    return (fingerprints.reviewer if job.stage == "review" else fingerprints.embedder)(plan.settings_of(job))


def wanted(plan: Plan, job: Job) -> pd.DataFrame:
    """The clips that any of the job's experiments lets through, one for each set of frames."""
    packs, experiments = plan.packs_of(job), plan.experiments_of(job)
    gate = candidates.ruled_clips if job.stage == "review" else candidates.reviewed_clips
    verdicts = ["verdict", "machine_verdict"]  # dedup works out both.
    gated = (gate(plan, name, packs) for name in experiments)
    tables = [clips[(clips.filter(verdicts) == GOES_ON).any(axis=1)] for clips in gated]
    if job.stage == "embed" and any(pack.reference for pack in packs):
        tables.append(candidates.measured_clips(plan, experiments[0], packs, reference=True))
    return pd.concat(tables, ignore_index=True).drop_duplicates("frames_key")


def unanswered(plan: Plan, job: Job) -> pd.DataFrame:
    clips = wanted(plan, job)
    return clips[~clips["frames_key"].isin(candidates.answers(plan, model_of(plan, job), plan.packs_of(job), []).index)]


def record_done(plan: Plan, job: Job, asked: int, left: int) -> None:
    write_json(plan.layout.output(job), {"asked": asked, "unanswered": left})
