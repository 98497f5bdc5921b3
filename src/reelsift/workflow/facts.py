"""What select reports about a run besides its clips."""

from pathlib import Path

from reelsift.stages import (
    assign_captions,
    caption,
    dedup,
    download,
    embed,
    ffprobe,
    measure,
    review,
    score,
    sound,
    split,
)
from reelsift.stages.assignments import gpu_wildcard
from reelsift.stages.select import RunFacts
from reelsift.workflow.plan import Job, Plan

BEFORE_THE_CHECKPOINT = (download, ffprobe, split, score, measure, review, embed, dedup)


def run_facts(plan: Plan, experiment: str, is_complete: bool = True) -> RunFacts:
    jobs = {module.STAGE.name: plan.jobs(module.STAGE, [experiment]) for module in BEFORE_THE_CHECKPOINT}
    # Which packs get one of these jobs is not known yet. The others have no file of costs.
    keys = [assigner.key for assigner in plan.jobs(assign_captions.STAGE, [experiment])]
    gpu_packs = dict.fromkeys(gpu_wildcard(pack.gpu_pack) for pack in plan.packs)
    jobs[sound.STAGE.name] = [Job(sound.STAGE, key, pack.name) for key in keys for pack in plan.packs]
    jobs[caption.STAGE.name] = [Job(caption.STAGE, key, name) for key in keys for name in gpu_packs]
    work = plan.layout.work
    return RunFacts(
        totals=plan.totals,
        cost_files={stage: [Path(f"{work}/{job.name}.cost") for job in own] for stage, own in jobs.items()},
        decisions_on_other_videos=plan.decisions_on_other_videos,
        is_complete=is_complete,
    )
