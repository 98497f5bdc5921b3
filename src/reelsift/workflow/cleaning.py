"""`reelsift clean`: freeing the disk."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from reelsift.export.store import unused_files
from reelsift.records import Video
from reelsift.stages import fetch, split
from reelsift.stages.model_jobs import GatedStage
from reelsift.storage.lock import lock_results
from reelsift.storage.packs import Roster
from reelsift.storage.scans import read_videos
from reelsift.workflow.plan import Plan
from reelsift.workflow.progress import known_jobs
from reelsift.workflow.redo import is_done
from reelsift.workflow.stages import STAGES


def free_unused(plan: Plan, dry_run: bool) -> int:
    """Deletes the intermediates that the plan does not use, and returns the bytes that this frees."""
    cuttings = [experiment.settings.export for experiment in plan.experiments.values()]
    freed = 0
    with lock_results(plan.layout):
        for path in [*_unused_outputs(plan), *unused_files(plan.layout, cuttings, _videos_in_use(plan))]:
            files = [file.stat() for file in (path.iterdir() if path.is_dir() else [path])]
            freed += sum(file.st_size for file in files if file.st_nlink == 1)  # An export may link to a clip.
            if not dry_run:
                (shutil.rmtree if path.is_dir() else Path.unlink)(path)
    return freed


def _unused_outputs(plan: Plan) -> Iterator[Path]:
    """Model answers always stay, and so do the small receipts that say which clips have them."""
    # A pilot leaves most packs out, and the full run will want them back: there only the settings count.
    is_pilot = plan.settings.sample is not None
    used = {(job.stage.folder, job.key, "" if is_pilot else job.video) for job in known_jobs(plan)}
    folders = {
        stage.folder for stage in STAGES.values() if stage is not fetch.STAGE and not isinstance(stage, GatedStage)
    }
    for folder in folders:
        for path in (plan.layout.work / folder).glob("*/*"):
            if (folder, path.parent.name, "" if is_pilot else path.stem) not in used or path.suffix == ".tmp":
                yield path


def _videos_in_use(plan: Plan) -> list[Video] | None:
    """None where that is not known for sure: in a pilot, and in a run that has not split them all."""
    jobs = plan.jobs(split.STAGE)
    if plan.settings.sample is not None or not all(is_done(plan, job) for job in jobs):
        return None
    videos = []
    for job in jobs:
        sources = set(Roster.load(plan.layout.roster(plan.packs_named(job.video)[0].roster)).sources)
        videos += [video for video in read_videos(plan.output(job)) if video.video_id in sources]
    return videos
