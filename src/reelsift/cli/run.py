"""`reelsift run`: writes a configuration and calls Snakemake."""

import ctypes
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import yaml
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TimeElapsedColumn

from reelsift.cli.bundled import SLURM_PROFILE, SNAKEFILE
from reelsift.config.settings import Settings
from reelsift.errors import ERROR_PREFIX, ReelsiftError
from reelsift.storage.files import atomic, fingerprint
from reelsift.storage.layout import Layout

REFRESH_S = 0.5
PR_SET_PDEATHSIG = 1
FOR_THE_USER = (ERROR_PREFIX, "Waiting for the jobs", "Collecting from the Archive", "Fetching the models")


def run_workflow(settings: Settings, cores: int | None, snakemake_args: list[str]) -> int:
    layout = Layout(Path(settings.out))
    config = settings.model_dump()
    request = layout.work / "requests" / f"{fingerprint(config)}.yaml"
    with atomic(request, private=True) as draft:
        draft.write_text(yaml.safe_dump(config))

    command = [sys.executable, "-m", "snakemake", "--snakefile", str(SNAKEFILE), "--directory", str(layout.out)]
    command += ["--configfile", str(request), "--replace-workflow-config"]
    # On a cluster, --cores would cap the cores of each job.
    if cores or not any(word.startswith(("--profile", "--executor")) for word in snakemake_args):
        command += ["--cores", str(cores or len(os.sched_getaffinity(0)))]
    if snakemake_args:
        os.execv(sys.executable, [*command, *_with_bundled_profile(snakemake_args)])

    status = _run_with_progress(command, layout)
    if status == 0:
        print(layout.closing_lines.read_text(encoding="utf-8"))
    return status


def _with_bundled_profile(words: list[str]) -> list[str]:
    """`--profile slurm` works outside a project folder too."""
    words = [part for word in words for part in (word.split("=", 1) if word.startswith("--profile=") else [word])]
    if "--profile" in words[:-1] and words[place := words.index("--profile") + 1] == "slurm":
        words[place] = str(Path("slurm").resolve() if Path("slurm/config.yaml").exists() else SLURM_PROFILE)
    return words


def _run_with_progress(command: list[str], layout: Layout) -> int:
    """Snakemake's own account goes to a log."""
    layout.logs.mkdir(exist_ok=True)
    started, console = time.time(), Console(stderr=True, soft_wrap=True, markup=False, highlight=False)
    told: set[str] = set()
    with (
        tempfile.NamedTemporaryFile(
            dir=layout.logs, prefix=time.strftime("run-%Y%m%d-%H%M%S-"), suffix=".log", delete=False
        ) as log,
        Path(log.name).open(errors="replace") as reader,
        subprocess.Popen(command, stdout=log, stderr=log, preexec_fn=_end_with_parent) as snakemake,
        Progress(
            "{task.description:9}",
            BarColumn(),
            MofNCompleteColumn(),
            "videos",
            TimeElapsedColumn(),
            console=console,
            transient=True,
            disable=not console.is_terminal,
        ) as bars,
    ):
        tasks: dict[str, TaskID] = {}
        running, has_jobs = True, False
        while running:
            try:
                running = snakemake.wait(REFRESH_S) is None
            except subprocess.TimeoutExpired:
                pass
            except KeyboardInterrupt:
                with suppress(subprocess.TimeoutExpired):
                    snakemake.wait(3)  # From a terminal, it got the signal too.
                snakemake.send_signal(signal.SIGINT)
            logged = reader.readlines()
            news = [line.strip() for line in logged if line.startswith(FOR_THE_USER)]
            has_jobs = has_jobs or "Job stats:\n" in logged
            with suppress(ReelsiftError):
                news += _show_progress(bars, tasks, layout, started) if has_jobs else []
            for line in news:
                if line not in told:
                    told.add(line)
                    console.print(line)
    if snakemake.returncode:
        if not any(line.startswith(ERROR_PREFIX) for line in told):
            console.print("\n".join(Path(log.name).read_text(errors="replace").splitlines()[-40:]))
        if layout.latest_run.exists() and layout.latest_run.stat().st_mtime >= started:
            console.print(f"The run did not finish; the same command goes on from here. Its log: {log.name}")
    return snakemake.returncode


def _end_with_parent() -> None:
    """Or killing this command would leave Snakemake running unseen, and holding the lock."""
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def _show_progress(bars: Progress, tasks: dict[str, TaskID], layout: Layout, since: float) -> list[str]:
    """Returns the lines to print where there is no terminal for bars."""
    # They import the stages, which a run with nothing to do is spared.
    from reelsift.workflow.latest import latest_run
    from reelsift.workflow.progress import progress

    plan, started = latest_run(layout.out)
    stages = progress(plan, started) if started >= since else []
    for stage in stages:
        if stage.stage not in tasks:
            tasks[stage.stage] = bars.add_task(stage.stage, total=stage.videos)
        bars.update(tasks[stage.stage], completed=stage.videos_done)
    finished = [stage.stage for stage in stages if stage.has_advanced and stage.videos_done == stage.videos]
    return [] if bars.console.is_terminal else [f"{stage}: done" for stage in finished]
