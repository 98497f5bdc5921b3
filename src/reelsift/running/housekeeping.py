"""Results so far, and freeing the disk."""

import shutil
from dataclasses import replace
from pathlib import Path

from reelsift.config.load import MAIN
from reelsift.errors import ReelsiftError
from reelsift.export.store import free_unused_stores
from reelsift.planning.plan import MODEL_STAGES, STAGES, Plan
from reelsift.reports.results import Results
from reelsift.reports.thumbnails import Thumbnails
from reelsift.reports.write import write_report
from reelsift.stages.dedup import both_removals
from reelsift.stages.select import write_results
from reelsift.storage.lock import lock_results


def snapshot(plan: Plan, threads: int) -> Path:
    """Writes the results of the packs that have been through every stage, and returns their folder."""

    def is_done(stage: str, name: str) -> bool:
        return all(plan.layout.output(job).exists() for job in plan.jobs(stage, [MAIN]) if job.video == name)

    packs = [
        pack
        for name, members in plan.gpu_packs.items()
        for pack in members
        if is_done("score", pack.name) and all(is_done(stage, name) for stage in MODEL_STAGES)
    ]
    if not packs:
        raise ReelsiftError("no video has been through every stage yet")
    finished = replace(plan, packs=packs)
    write_results(finished, MAIN, *both_removals(finished, MAIN, threads), plan.layout.snapshot)
    write_report(Results(finished, MAIN, plan.layout.snapshot), Thumbnails(finished))
    return plan.layout.snapshot


def free_unused(plan: Plan, dry_run: bool) -> int:
    """Deletes the intermediates that the plan does not use, and returns their size. Model answers always stay."""
    stages = [stage for stage in STAGES if stage != "select"]
    # A pilot leaves most packs out, and the full run will want them back: there only the settings count.
    by_settings_alone = plan.settings.sample is not None
    used = {(job.stage, job.settings, "" if by_settings_alone else job.video) for s in stages for job in plan.jobs(s)}
    with lock_results(plan.layout):
        freed = free_unused_stores(plan.layout, [settings.export for settings in plan.variants.values()], dry_run)
        for stage in stages:
            for path in list((plan.layout.work / stage).glob("*/*")):
                key = stage, path.parent.name, "" if by_settings_alone else path.stem
                if key not in used or path.suffix == ".tmp":
                    freed += sum(file.stat().st_size for file in (path.iterdir() if path.is_dir() else [path]))
                    if not dry_run:
                        (shutil.rmtree if path.is_dir() else Path.unlink)(path)
    return freed
