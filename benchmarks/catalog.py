"""A catalog from a million rows, and downloads beside curl."""

import json
import os
import sys
from pathlib import Path

import yaml

from benchmarks.common import NO_MODELS, measure, reelsift_run, table
from benchmarks.orchestration import SNAKEMAKE
from reelsift.cli.bundled import SLURM_PROFILE
from reelsift.storage.files import read_json
from tests.support.web_server import Reply, WebServer

ROWS = 1_000_000
CAPTION = "A man in an orange shirt is working on a piece of wood in a small workshop, number"


def _url_list(file, number: int) -> None:
    file.write("" if number else "url,caption,score\n")
    file.write(f'http://127.0.0.1:9/videos/{number:09d},"{CAPTION} {number}",0.{number}\n')


def _internvid(file, number: int) -> None:
    times = {"Start_timestamp": f"00:{number % 10:02d}:33.689", "End_timestamp": f"00:{number % 10:02d}:51.085"}
    row = {"YoutubeID": f"{number // 10:011d}", **times, "Caption": f"{CAPTION} {number}", "UMT_Score": 0.45}
    file.write(json.dumps(row) + "\n")


TABLES = {"list.csv": ("CSV, a URL a row", _url_list), "internvid.jsonl": ("InternVid, ten rows a video", _internvid)}


def run(footage: Path, work: Path) -> str:
    rows = []
    for name, (label, write) in TABLES.items():
        with (work / name).open("w") as file:
            for number in range(ROWS):
                write(file, number)
        (work / "config.yaml").write_text(yaml.safe_dump({"sources": [name]}))
        saved = measure([Path(sys.executable).with_name("reelsift"), "catalog", name], cwd=work)
        dry = measure(
            [*SNAKEMAKE, "--configfile", "config.yaml", "--profile", SLURM_PROFILE, "--dry-run", "--quiet", "rules"],
            cwd=work,
        )
        rows.append([label, *(f"{usage.wall_s:.0f} s, {usage.peak_mb / 1000:.1f} GB" for usage in (saved, dry))])
    return table(["a million rows", "`reelsift catalog`", "planning a run on Slurm"], rows)


def downloads(footage: Path, work: Path) -> str:
    rows = []
    for count, megabytes, latency_s in (8, 250, 0), (400, 2, 0.1):
        with WebServer() as web:
            reply = Reply(b"\0" + os.urandom(megabytes * 10**6), pause_s=latency_s)
            urls = [web.serve(f"/{number}.mp4", reply) for number in range(count)]
            (listing := work / f"{count}.txt").write_text("\n".join(urls))
            out = work / f"out-{count}"
            reelsift_run(
                [listing], out, [*NO_MODELS, f"packs.cpu_videos={count}"], "--", "--until", "download", "--quiet", "all"
            )
            ours = sum(read_json(path)["wall_s"] for path in out.glob("work/download/*/*.cost"))
            curl = measure(
                [
                    "curl",
                    "--no-progress-meter",
                    "--noproxy",
                    "*",
                    "--parallel",
                    "--parallel-immediate",
                    "--parallel-max",
                    4,
                    "--remote-name-all",
                    *urls,
                ],
                cwd=out,
            )
        rows.append(
            [f"{count} of {megabytes} MB, {latency_s * 1000:.0f} ms latency", f"{ours:.1f}", f"{curl.wall_s:.1f}"]
        )
    return table(["files", "reelsift, with checksums, s", "curl, without, s"], rows)
