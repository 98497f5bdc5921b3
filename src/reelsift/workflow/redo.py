"""Finds the outputs that exist but cannot be trusted, which Snakemake alone would take for finished work."""

from collections.abc import Iterator

from reelsift.stages import assign_cuts, download, export, fetch, ffprobe, refetch, select, split
from reelsift.stages.stage import Scope, Stage
from reelsift.storage.files import read_cached_json
from reelsift.workflow.plan import Job, Plan
from reelsift.workflow.stages import ASSIGNERS, PLANNED


def jobs_to_redo(plan: Plan) -> list[Job]:
    """Their files are damaged or partly gone, they left questions unanswered, or they were made with other settings."""
    checked = [stage for stage in PLANNED if not stage.holds_downloads and stage is not select.STAGE]
    undone = [job for stage in checked if stage.has_output for job in plan.jobs(stage) if not is_done(plan, job)]
    redo = [job for job in undone if _has_run(plan, job)]
    unsplit = {job for job in undone if job.stage is split.STAGE}
    redo += [earlier for job in plan.jobs(split.STAGE) for earlier in _before_split(plan, job, job in unsplit)]
    redo += [job for job in plan.jobs(select.STAGE) if _has_other_tables(plan, job)]
    redo += _assignments(plan, undone)
    redo += _fetches(plan, [*undone, *redo])
    return list(dict.fromkeys(redo))


def is_done(plan: Plan, job: Job) -> bool:
    return job.stage.is_whole(plan.output(job), plan.layout)


def fetch_jobs(plan: Plan, stage: Stage, key: str) -> list[Job]:
    """Those for the models of a job, and of the jobs that it assigns."""
    experiments = plan.owner_of(key)[1]
    models = (model for own in (stage, *stage.assigns) for e in experiments for model in own.models(e.settings))
    return list(dict.fromkeys(Job(fetch.STAGE, model.key, "model") for model in models))


def _has_run(plan: Plan, job: Job) -> bool:
    return plan.output(job).exists() or plan.output(job).with_suffix(".cost").exists()


def _before_split(plan: Plan, job: Job, is_undone: bool) -> Iterator[Job]:
    """A split that is still to run needs whole lists of its videos. Its downloads may be gone, and are checked."""
    experiment, pack = plan.owner_of(job.key)[1][0].name, plan.packs_named(job.video)[0]
    for earlier in (plan.job(stage, experiment, job.video) for stage in (download.STAGE, ffprobe.STAGE)):
        if not (listing := plan.output(earlier)).exists():
            continue
        # Snakemake also splits again after a list has changed, and damage is a change.
        will_be_read = is_undone or listing.stat().st_mtime_ns > plan.output(job).stat().st_mtime_ns
        if (is_undone and pack.is_remote) or (will_be_read and not is_done(plan, earlier)):
            yield earlier


def _has_other_tables(plan: Plan, job: Job) -> bool:
    """Snakemake's own record of parameters lives in the working directory, which may differ from run to run."""
    name = plan.owner_of(job.key)[1][0].name
    stamp = read_cached_json(plan.output(job)) or {}
    return plan.layout.results(name).joinpath("clips.parquet").exists() and stamp.get("settings") != plan.stamp_of(name)


def _assignments(plan: Plan, undone: list[Job]) -> Iterator[Job]:
    """What is left to do is worked out anew before an export takes the stored clips, and where a job went wrong."""
    exporting = [plan.owner_of(job.key)[1][0].name for job in undone if job.stage is export.STAGE]
    before_exports = plan.jobs(assign_cuts.STAGE, exporting)
    for assigner in (job for stage in ASSIGNERS for job in plan.jobs(stage) if plan.output(job).exists()):
        jobs = plan.assigned_jobs(assigner)
        left = [job for job in jobs if not is_done(plan, job)]
        # What was downloaded for a job that is still to run may be gone by now.
        has_downloaded = any(job.stage is refetch.STAGE and plan.output(job).exists() for job in jobs)
        if assigner in before_exports or any(has_downloaded or _has_run(plan, job) for job in left):
            yield assigner


def _fetches(plan: Plan, to_run: list[Job]) -> Iterator[Job]:
    for stage, key in {(job.stage, job.key) for job in to_run if job.stage.scope is not Scope.CPU_PACK}:
        yield from (job for job in fetch_jobs(plan, stage, key) if plan.output(job).exists() and not is_done(plan, job))
