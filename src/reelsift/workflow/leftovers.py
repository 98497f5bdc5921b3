"""Jobs that outlived a killed run. They finish their work, which is kept, and the next run waits for them."""

import getpass
import shutil
import subprocess
import sys
import time
from contextlib import suppress

import psutil

from reelsift.storage.files import fingerprint
from reelsift.storage.layout import Layout


def job_name_prefix(layout: Layout) -> str:
    return f"reelsift-{fingerprint(str(layout.out))}"


def wait_for_leftovers(layout: Layout) -> None:
    """To be called under the lock, when any job of this folder must be an earlier run's."""
    if not layout.latest_run.exists():
        return
    for command, find, pause_s in ("scancel", _slurm_jobs, 5), ("kill", _local_jobs, 0.2):
        if jobs := find(layout):
            print(
                f"Waiting for the jobs that a killed run left behind. To stop them instead: {command} {' '.join(jobs)}",
                file=sys.stderr,
                flush=True,
            )
            while find(layout):
                time.sleep(pause_s)


def _local_jobs(layout: Layout) -> list[str]:
    """They are Snakemake's scripts that have a plan of this folder in their environment."""
    jobs = []
    for process in psutil.process_iter(["cmdline"]):
        if any(".snakemake/scripts/" in word for word in process.info["cmdline"] or []):
            with suppress(psutil.Error):
                if any(value.startswith(f"{layout.plans}/") for value in process.environ().values()):
                    jobs.append(str(process.pid))
    return jobs


def _slurm_jobs(layout: Layout) -> list[str]:
    if not shutil.which("squeue") or not layout.used_slurm.exists():
        return []
    listing = ["squeue", "--noheader", "--user", getpass.getuser(), "--format", "%i %j"]
    jobs = (line.partition(" ") for line in subprocess.run(listing, capture_output=True, text=True).stdout.splitlines())
    return [number for number, _, name in jobs if name.startswith(job_name_prefix(layout))]
