"""The first writes of a real run, made under the lock and before Snakemake looks at any file."""

import os
import shutil
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from reelsift.errors import ReelsiftError
from reelsift.measures.registry import measures_of
from reelsift.reports.resolved_config import write_resolved_configs
from reelsift.selection.decisions.decision import Decision
from reelsift.sources.transfer.folders import sweep_downloads
from reelsift.stages import select, split
from reelsift.storage.catalog import write_pack
from reelsift.storage.files import read_cached_json, write_json, write_once
from reelsift.storage.layout import RESOLVED_CONFIG, Layout
from reelsift.storage.packs import Roster
from reelsift.workflow.latest import has_kept_its_times, record_start
from reelsift.workflow.plan import Job, Plan
from reelsift.workflow.planning import Draft
from reelsift.workflow.redo import fetch_jobs, is_done
from reelsift.workflow.stages import ASSIGNERS, PLANNED


def start_run(draft: Draft, to_redo: list[Job]) -> Path:
    """Stores the plan and what it rests on. Returns the path of its frozen copy."""
    plan, layout = draft.plan, draft.plan.layout
    if not has_kept_its_times(layout):
        _restore_times(layout)
    draft.known.save(layout.known_videos)
    draft.known_models.save(layout.known_models)
    for pack in draft.new_packs:
        write_pack(layout, pack)
    for path, content in draft.files.items():
        write_once(path, content)
    shutil.rmtree(layout.locations("").parent, ignore_errors=True)
    for name, addresses in draft.locations.items():
        write_json(layout.locations(name), {"addresses": addresses}, private=True)
    _check_models(plan)
    free_downloads(plan, to_redo)
    if not any(job.stage is select.STAGE for job in to_redo):
        _record_operational_settings(plan)
    frozen = plan.freeze()
    record_start(layout, frozen)
    return frozen


def free_downloads(plan: Plan, to_redo: list[Job]) -> None:
    """Deletes the downloaded sources that no job is left to read."""
    sweep_downloads(plan.layout, plan.settings.download, _packs_still_to_read(plan, to_redo))


def _all_decisions(plan: Plan) -> list[Decision]:
    rosters = (Roster.load(plan.layout.roster(pack.roster)) for pack in plan.packs)
    return [*(Decision(**row) for roster in rosters for row in roster.decisions), *plan.decisions_on_other_videos]


def _restore_times(layout: Layout) -> None:
    """Gives each job's files the time at which it ended, by which Snakemake knows what follows from what."""
    for folder in layout.work.glob("*/*/"):
        files_of: dict[str, list[Path]] = defaultdict(list)
        for path in folder.iterdir() if any(folder.glob("*.cost")) else ():
            files_of[path.stem] += [path, *path.glob("*")]
        for stem, paths in files_of.items():
            if ended_ns := (read_cached_json(folder / f"{stem}.cost") or {}).get("ended_ns"):
                for path in paths:
                    os.utime(path, ns=(ended_ns, ended_ns))


def _check_models(plan: Plan) -> None:
    """So that a measure's missing model stops the run before any video is decoded. The others load beside split."""
    users = {(job.stage, job.key) for stage in PLANNED for job in plan.jobs(stage) if not plan.output(job).exists()}
    missing = {job.key for stage, key in users for job in fetch_jobs(plan, stage, key) if not is_done(plan, job)}
    if missing:
        print("Fetching the models that are not at hand, which may take minutes", file=sys.stderr, flush=True)
    if plan.on_cluster and plan.settings.cluster.transfer_partition:  # This host may have no internet.
        return
    for measure in (measure for e in plan.experiments.values() for measure in measures_of(e.settings)):
        for model in (model for model in measure.models if model.key in missing):
            try:
                model.fetch(plan.layout.weights)
            except ReelsiftError as error:
                raise ReelsiftError(f"{measure.name} needs a model: {error}") from None
            missing.remove(model.key)


def _packs_still_to_read(plan: Plan, to_redo: list[Job]) -> set[str]:
    assigners = [job for stage in ASSIGNERS for job in plan.jobs(stage)]
    later = [*assigners, *(job for assigner in assigners for job in plan.assigned_jobs(assigner))]
    if any(job in to_redo or not plan.output(job).exists() for job in later):
        return {pack.name for pack in plan.packs if pack.is_remote}
    return {job.video for job in plan.jobs(split.STAGE) if job in to_redo or not plan.output(job).exists()}


def _record_operational_settings(plan: Plan) -> None:
    """Partitions, server addresses and the like change no result and so start no job, but the records name them too."""
    folders = [plan.layout.results(name) for name in plan.experiments]
    summaries = [summary for folder in folders if (summary := read_cached_json(folder / "summary.json"))]
    configurations = [experiment.settings.model_dump() for experiment in plan.experiments.values()]
    if len(summaries) < len(folders) or [s["provenance"]["configuration"] for s in summaries] == configurations:
        return
    resolved = [folder / RESOLVED_CONFIG for folder in folders]
    with _keeping_times([*(folder / "summary.json" for folder in folders), *resolved]):
        for folder, summary, configuration in zip(folders, summaries, configurations, strict=True):
            summary["provenance"]["configuration"] = configuration
            write_json(folder / "summary.json", summary, indent=2)
        if all(path.exists() for path in resolved):
            write_resolved_configs(plan.settings, summaries, _all_decisions(plan), resolved)


@contextmanager
def _keeping_times(paths: list[Path]) -> Iterator[None]:
    times = {path: path.stat().st_mtime_ns for path in paths if path.exists()}
    yield
    for path, mtime_ns in times.items():
        os.utime(path, ns=(mtime_ns, mtime_ns))
