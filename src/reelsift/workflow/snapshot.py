"""`reelsift snapshot`: the results so far."""

from pathlib import Path

from reelsift.config.load import MAIN
from reelsift.errors import ReelsiftError
from reelsift.reports.results import Results
from reelsift.reports.thumbnails import Thumbnails
from reelsift.reports.write import write_report
from reelsift.stages import dedup, select
from reelsift.storage.layout import PAGES, TABLES
from reelsift.workflow.facts import run_facts
from reelsift.workflow.plan import Pack, Plan


def write_snapshot(plan: Plan, threads: int) -> Path:
    """Writes the tables and pages of the packs that are ready for dedup, and returns their folder."""
    packs = [plan.pack_files(MAIN, pack) for pack in plan.packs if _is_ready(plan, pack)]
    if not packs:
        raise ReelsiftError("no video has been through every stage yet")
    experiment, folder = plan.experiments[MAIN], plan.layout.snapshot
    files = select.TableFiles.named({Path(name).stem: folder / name for name in TABLES})
    removals = dedup.removals_of(packs, [experiment], threads)
    select.write_tables(packs, removals, experiment, run_facts(plan, MAIN, is_complete=False), files=files)
    results = Results(experiment=MAIN, settings=experiment.settings, layout=plan.layout, folder=folder, packs=packs)
    write_report(results, Thumbnails(), {page: folder / path for page, path in PAGES.items()})
    return folder


def _is_ready(plan: Plan, pack: Pack) -> bool:
    jobs = (job for stage in dedup.STAGE.follows for job in plan.jobs(stage, [MAIN], pack.name))
    return all(plan.output(job).exists() for job in jobs)
