"""What Snakemake and the planning cost, from a thousand videos to a hundred thousand."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import yaml

from benchmarks.common import NO_MODELS, encoded, measure, reelsift_run, table
from benchmarks.speed import inputs
from reelsift.cli.bundled import SLURM_PROFILE, SNAKEFILE
from reelsift.config.load import validate
from reelsift.stages import download
from reelsift.workflow.planning import draft_plan
from reelsift.workflow.progress import known_jobs
from reelsift.workflow.start import start_run

SNAKEMAKE = [sys.executable, "-m", "snakemake", "--snakefile", SNAKEFILE]
FILES_PER_JOB = 6  # At most: two outputs, its cost, its log, its benchmark, and a journal or Snakemake's record.


def linked(originals: list[Path], folder: Path, count: int) -> Path:
    for number in range(count):
        (folder / f"{number // 1000}").mkdir(parents=True, exist_ok=True)
        original = originals[number % len(originals)]
        (folder / f"{number // 1000}" / f"{number}{original.suffix}").symlink_to(original)
    return folder


def short_videos(footage: Path, label: str, seconds: int, *options) -> list[Path]:
    source = inputs(footage)[label]
    return [
        encoded(
            f"short/{source.stem}-{seconds}-{start}.mp4",
            "-ss",
            start,
            "-t",
            seconds,
            "-i",
            source,
            "-preset",
            "veryfast",
            *options,
        )
        for start in range(0, 50, 5)
    ]


def planning(footage: Path, work: Path) -> str:
    rows = []
    for count in (1000, 10_000, 100_000):
        folder = work / f"listed-{count}"
        config = {
            "sources": [str(linked(short_videos(footage, "H.264 720p", 10), folder / "videos", count))],
            "out": str(folder / "out"),
        }
        (folder / "config.yaml").write_text(yaml.safe_dump(config))
        dry = measure([*SNAKEMAKE, "--configfile", "config.yaml", "--profile", SLURM_PROFILE, "--dry-run"], cwd=folder)
        draft = draft_plan(validate(config), on_cluster=True)
        plan, frozen = draft.plan, start_run(draft, to_redo=[])
        again = measure(
            [*SNAKEMAKE, "--configfile", "config.yaml", "--profile", SLURM_PROFILE, "--dry-run"], cwd=folder
        )
        jobs = sum(job.stage is not download.STAGE for job in known_jobs(plan))
        assert re.search(r"total +\d+", dry.output)
        # A cluster job is Snakemake reading the workflow twice, then the stage; download is the stage that does least.
        job = plan.jobs(download.STAGE)[0]
        as_job = [
            *SNAKEMAKE,
            "--mode",
            "remote",
            "--cores",
            1,
            "--quiet",
            "all",
            "--allowed-rules",
            "download",
            "--force",
        ]
        as_job += ["--target-jobs", f"download:download={job.key},video={job.video}"]
        start = measure(as_job, cwd=folder, env={**os.environ, "REELSIFT_PLAN": str(frozen)})
        files = FILES_PER_JOB * (jobs + len(plan.packs)) + 2 * len(plan.packs)
        rows.append(
            [
                f"{count:,}",
                f"{dry.wall_s:.1f}",
                f"{again.wall_s:.1f}",
                f"{dry.peak_mb:.0f}",
                jobs,
                f"{files:,}",
                f"{2 * start.wall_s:.1f}",
            ]
        )
        shutil.rmtree(folder)
    return table(
        ["videos listed", "planning, s", "again, s", "memory, MB", "cluster jobs", "most files", "job start, s"], rows
    )


def real_runs(footage: Path, work: Path) -> str:
    typical, tiny = (
        short_videos(footage, "H.264 720p", 10),
        short_videos(footage, "H.264 360p", 3, "-vf", "scale=160:90,fps=10"),
    )
    rows = []
    for label, originals, count in ("720p, 10 s", typical, 1000), ("90p, 3 s", tiny, 1000), ("90p, 3 s", tiny, 10_000):
        folder = work / f"real-{len(rows)}"
        usage = reelsift_run([linked(originals, folder / "videos", count)], folder / "out", NO_MODELS)
        stages = json.loads((folder / "out/summary.json").read_text())["stages"]
        inside = sum(stages[stage]["cpu_s"] for stage in ("ffprobe", "split", "score"))
        files = sum(path.is_file() for path in (folder / "out").rglob("*"))
        again = reelsift_run([folder / "videos"], folder / "out", NO_MODELS)
        rows.append(
            [
                f"{count:,} of {label}",
                f"{usage.wall_s:.0f}",
                f"{usage.cpu_s:.0f}",
                f"{1 - inside / usage.cpu_s:.1%}",
                f"{usage.peak_mb:.0f}",
                files,
                f"{again.wall_s:.1f}",
            ]
        )
        shutil.rmtree(folder)
    return table(
        ["videos", "wall, s", "CPU, s", "outside probe, split and score", "memory, MB", "files", "second run, s"], rows
    )


def commands(footage: Path, work: Path) -> str:
    programs, config = Path(sys.executable).parent, {"review": {"backend": "none"}, "embed": {"enabled": False}}
    measure([programs / "reelsift", "init", work])
    (work / "config/config.yaml").write_text(yaml.safe_dump({"sources": ["demo:"], **config}))
    steps = {
        "reelsift --help": "",
        "reelsift doctor": "",
        "reelsift catalog": "",
        "reelsift run": "the first run",
        "reelsift run --cores 2": "nothing to do",
        "snakemake --cores 2": "nothing to do",
        "reelsift run --set score.min_score=60": "another threshold",
        "reelsift run --set export.formats=folder": "five clips are encoded",
        "reelsift status results": "",
        "reelsift snapshot results": "",
        "reelsift clean results": "",
    }
    rows = []
    for command, note in steps.items():
        program, *words = command.split()
        usage = measure([programs / program, *words], cwd=work, stderr=subprocess.DEVNULL)
        rows.append([f"`{command}`", note, f"{usage.wall_s:.2f}"])
    return table(["command", "", "seconds"], rows)
