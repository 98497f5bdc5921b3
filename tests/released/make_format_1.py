"""Writes format_1.tar.gz: a small project as release 0.1.0 left it, with decisions, journals and an export.

Run it from the repository's root with that release's code: PYTHONPATH=RELEASE/src:. python THIS_FILE /data/project
"""

import json
import subprocess
import sys
import tarfile
import time
from pathlib import Path

import pandas as pd
import yaml

from tests.support.chat_server import GOOD, ChatServer

PICTURES = {
    "fractal": "mandelbrot=s=128x96:r=10",
    "pattern": "testsrc2=s=128x96:r=10",
    "tunnel": "mandelbrot=s=128x96:r=10:start_x=-0.1011:start_y=0.9563:start_scale=0.3:outer=iteration_count",
    "carpet": "sierpinski=s=128x96:r=10:seed=1:jump=2,gblur=sigma=2",
}
SETTINGS = {
    "sources": ["videos"],
    "split": {"detector": "fixed", "frame_size": 128},
    "clips": {"target_seconds": 2},
    "score": {"min_score": 0, "reject": {"static": None, "shaking": None, "blurred": None}},
    "caption": {"enabled": True},
    "export": {"formats": ["folder"], "crf": 35, "splits": {"validation": 0.4}},
}


def main(project):
    (project / "videos").mkdir(parents=True)
    for name, picture in PICTURES.items():
        encode = ["-t", "4", "-crf", "35", "-pix_fmt", "yuv420p", project / f"videos/{name}.mp4"]
        subprocess.run(["ffmpeg", "-v", "error", "-f", "lavfi", "-i", picture, *encode], check=True)
    results = project / "results"
    with ChatServer() as server:
        server.script = lambda number: server.fill_in(number, confidence=0.3 if number == 2 else GOOD["confidence"])
        (project / "config.yaml").write_text(yaml.safe_dump(SETTINGS | {"review": server.settings()}))
        run = ["reelsift", "run", "--config", "config.yaml"]
        subprocess.run(run, cwd=project, check=True)

        rejected, captioned = pd.read_csv(results / "selected_clips.csv")["clip_id"].iloc[[0, -1]]
        lines = [{"clip_id": rejected, "accepted": False}, {"clip_id": captioned, "caption": "Words of a person."}]
        stamp = {"format_version": 1, "time": time.time(), "video_frames": 40}
        (results / "decisions").mkdir()
        (results / "decisions/page.jsonl").write_text("".join(json.dumps(stamp | line) + "\n" for line in lines))
        unsure = pd.read_csv(results / "review_required.csv")
        unsure[["clip_id"]].assign(decision="accept").to_csv(results / "decisions/sheet.csv", index=False)
        subprocess.run(run, cwd=project, check=True)

    with tarfile.open(Path(__file__).with_name("format_1.tar.gz"), "w:gz") as archive:
        archive.add(project, "project", filter=without_pages_and_host_details)


def without_pages_and_host_details(member):
    is_left_out = Path(member.name).name in (".snakemake", "logs", "reports", "report.html", "lock.owner", "fetch")
    return None if is_left_out else member


if __name__ == "__main__":
    main(Path(sys.argv[1]))
