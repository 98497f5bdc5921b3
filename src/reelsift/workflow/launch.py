"""What happens between Snakemake's reading of the rules and its building of the DAG."""

import atexit
import os
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from reelsift.config.settings import Settings
from reelsift.selection.decisions.safekeeping import secure_sheets
from reelsift.storage.layout import Layout
from reelsift.storage.lock import lock_results
from reelsift.workflow.closing import write_closing_lines
from reelsift.workflow.leftovers import job_name_prefix, wait_for_leftovers
from reelsift.workflow.plan import Job, Plan
from reelsift.workflow.planning import draft_plan
from reelsift.workflow.redo import jobs_to_redo
from reelsift.workflow.slurm import keep_slurm_conf
from reelsift.workflow.snakemake_adapter import SnakemakeSession
from reelsift.workflow.start import start_run

DOWNLOADERS = "downloaders"  # A resource of which there is one, so that the limits and the budget hold across the run.
HEARTBEAT_S = 5


def launch(settings: Settings, session: SnakemakeSession, plan_variable: str) -> tuple[Plan, list[Job]]:
    """Returns the plan, and the jobs to run although their outputs exist. Only a real run locks and writes."""
    layout = Layout(Path(settings.out))
    if session.executes_jobs:
        atexit.register(lock_results(layout).release)
        wait_for_leftovers(layout)
        secure_sheets(layout, settings.decisions, settings.tables.encoding)
    draft = draft_plan(settings, session.on_cluster)
    to_redo = jobs_to_redo(draft.plan)
    print(*draft.plan.notes, sep="\n", end="\n" * bool(draft.plan.notes), file=sys.stderr)
    if session.executes_jobs:
        os.environ[plan_variable] = str(start_run(draft, to_redo))
        write_closing_lines(draft.plan)  # If there is nothing to do, Snakemake ends without calling `onsuccess`.
        os.environ.setdefault("GLIBC_TUNABLES", "glibc.malloc.hugetlb=1")  # Huge pages save a twentieth of the decode.
        if any(pack.is_remote for pack in draft.plan.packs):
            threading.Thread(target=_beat, args=(session, layout), daemon=True).start()
        if session.prefix_slurm_job_names(job_name_prefix(layout)):
            layout.used_slurm.touch()
            keep_slurm_conf(layout)
    return draft.plan, to_redo


def _beat(session: SnakemakeSession, layout: Layout) -> None:
    """Tells a download that waits for room whether any job is left that could free some."""
    while True:
        time.sleep(HEARTBEAT_S)
        if session.has_running_job_without(DOWNLOADERS):
            with suppress(OSError):
                layout.heartbeat.touch()
