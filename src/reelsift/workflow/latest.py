"""The latest run in a results folder, for the commands that look at one and for the next run."""

import os
import time
from pathlib import Path

from reelsift.config.load import MAIN
from reelsift.errors import ReelsiftError
from reelsift.reports.results import Results
from reelsift.storage.files import read_cached_json, write_json
from reelsift.storage.layout import Layout
from reelsift.storage.tables import is_whole_table
from reelsift.workflow.migrations import plan_from_format_1
from reelsift.workflow.plan import Plan


def latest_run(out: Path) -> tuple[Plan, float]:
    """Its plan, and when it started."""
    layout = Layout(out.resolve())
    latest = read_cached_json(layout.latest_run)
    content = latest and read_cached_json(layout.plans / latest["plan"])
    if not (latest and content):
        cause = "its record in work/ is gone; run again" if (out / "summary.json").exists() else "none has been started"
        raise ReelsiftError(f"there is no run to look at in {out}: {cause}")
    plan = Plan.from_json(content) if "fingerprints" in content else plan_from_format_1(content, layout)
    return plan.moved_to(layout.out), latest["started"]


def record_start(layout: Layout, frozen_plan: Path) -> None:
    started = time.time()
    write_json(layout.latest_run, {"plan": frozen_plan.name, "started": started})
    os.utime(layout.latest_run, (int(started), int(started)))


def has_kept_its_times(layout: Layout) -> bool:
    """False after `cp -r`, `touch` or the like, which give every file a new time in no useful order."""
    latest = read_cached_json(layout.latest_run)
    return latest is not None and layout.latest_run.stat().st_mtime == int(latest["started"])


def latest_results(folder: Path) -> Results:
    """`folder` holds the results of a run, or of one of its experiments."""
    folder = folder.resolve()
    is_experiment = folder.parent.name == "experiments" and not (folder / "work").is_dir()
    plan = latest_run(folder.parents[1] if is_experiment else folder)[0]
    name = folder.name if is_experiment else MAIN
    if name not in plan.experiments or not (folder / "clips.parquet").exists():
        raise ReelsiftError(f"the latest run has left no clips in {folder}; let it finish first")
    packs = (plan.pack_files(name, pack) for pack in plan.packs)
    # A later run may be under way, or the folder may have been purged.
    whole = [pack for pack in packs if is_whole_table(pack.clips) and read_cached_json(pack.roster_file)]
    return Results(
        experiment=name, settings=plan.experiments[name].settings, layout=plan.layout, folder=folder, packs=whole
    )
