"""Finds the model jobs that would have nothing to ask, by comparing settings with the receipts of earlier jobs."""

from collections import defaultdict
from pathlib import Path

from reelsift.stages.model_jobs import GatedStage, Reach
from reelsift.storage.packs import Roster
from reelsift.workflow.plan import Job, Plan
from reelsift.workflow.stages import PLANNED


def needless_jobs(plan: Plan, rosters: dict[str, Roster]) -> list[str]:
    if plan.settings.rule_columns:  # A user's rule may give other values under the same settings.
        return []
    needless: list[str] = []
    busy: set[str] = set()  # GPU packs with a job to run, whose answers may let other clips through.
    for stage in (stage for stage in PLANNED if isinstance(stage, GatedStage)):
        receipts, busy_before = _receipts_by_gpu_pack(plan.layout.work / stage.folder), set(busy)
        for job in plan.jobs(stage):
            if job.video not in busy_before and not plan.output(job).exists():
                earlier = receipts.get(job.video.rpartition("-")[0], [])
                if earlier and _is_covered(plan, stage, job, rosters, earlier):
                    needless.append(job.name)
                    continue
            if not stage.is_whole(plan.output(job), plan.layout):
                busy.add(job.video)
    return needless


def _receipts_by_gpu_pack(folder: Path) -> dict[str, list[Path]]:
    receipts = defaultdict(list)
    for path in folder.glob("*/[!.]*.json"):
        receipts[path.stem.rpartition("-")[0]].append(path)
    return receipts


def _is_covered(plan: Plan, stage: GatedStage, job: Job, rosters: dict[str, Roster], receipts: list[Path]) -> bool:
    reach = stage.reach(plan.owner_of(job.key)[1], (rosters[pack.name] for pack in plan.packs_named(job.video)))
    for receipt in receipts:
        earlier = Reach.from_receipt(receipt)
        if earlier and reach.is_within(earlier) and stage.is_whole(receipt, plan.layout):
            return True
    return False
