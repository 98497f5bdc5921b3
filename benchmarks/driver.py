"""What Snakemake's own process costs on the login node, in real runs over a thousand finished packs."""

import json
import shutil
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import yaml

from benchmarks.common import NO_MODELS, measure, reelsift_run, table
from benchmarks.orchestration import linked
from reelsift.cli.bundled import SNAKEFILE
from tests.support.chat_server import ChatServer

SEED = "mdn_tears_of_steel_battle.webm"
# Snakemake, which at its end prints its own CPU seconds and peak memory without those of its jobs.
DRIVER = """
import resource, snakemake.cli
try:
    snakemake.cli.main()
finally:
    usage = resource.getrusage(resource.RUSAGE_SELF)
    print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
"""


def run(footage: Path, work: Path, packs: int = 1000) -> str:
    with ChatServer() as server:
        config = {
            "sources": [str(linked([footage / SEED], work / "videos", packs))],
            "packs": {"cpu_videos": 1, "gpu_videos": 40},
            "review": server.settings(concurrency=8),
            "embed": {"enabled": False},
        }

        def snakemake(*options: str, **changes) -> list[str]:
            (work / "config.yaml").write_text(yaml.safe_dump(config | changes))
            command = [sys.executable, "-c", DRIVER, "--snakefile", SNAKEFILE, "--configfile", "config.yaml"]
            with (work / "log").open("w") as log:
                usage = measure([*command, "--replace-workflow-config", "--cores", 2, *options], cwd=work, stderr=log)
            cpu_s, peak_mb = map(float, usage.output.split()[-2:])
            return [f"{cpu_s:.1f}", f"{peak_mb:.0f}", (work / "log").read_text().count("Finished jobid")]

        snakemake("--until", "fetch")
        _copy_one_split_to_every_pack(footage, work)
        snakemake()
        rows = [
            ["nothing to do", *snakemake()],
            ["a stricter threshold", *snakemake(score={"min_score": 60})],
        ]
    return table(["run", "the driver's CPU, s", "its memory, MB", "jobs"], rows)


def _copy_one_split_to_every_pack(footage: Path, work: Path) -> None:
    """The videos are links to one file, so one decode serves for all."""
    reelsift_run([footage / SEED], work / "seed", NO_MODELS)
    seed, own = work / "seed/work", work / "results/work"
    for pack in (own / "catalog").glob("*.json"):
        video_id, source, *_ = json.loads(pack.read_text())["videos"][0]
        for stage in "split", "score":
            for path in sorted(seed.glob(f"{stage}/*/*")):
                copy = own / stage / path.parent.name / f"{pack.stem}{path.suffix}"
                copy.parent.mkdir(parents=True, exist_ok=True)
                if path.suffix == ".parquet":
                    _copy_table(path, copy, video_id, source)
                else:
                    shutil.copyfile(path, copy)


def _copy_table(path: Path, copy: Path, video_id: str, source: str) -> None:
    rows = pq.read_table(path).replace_schema_metadata(None)
    values = {"video_id": [video_id] * len(rows), "source": [source] * len(rows)}
    if "clip_id" in rows.column_names:
        values["clip_id"] = [video_id + clip_id[-14:] for clip_id in rows["clip_id"].to_pylist()]
    for name in values.keys() & rows.column_names:
        rows = rows.set_column(rows.column_names.index(name), name, pa.array(values[name]))
    notes = {key: value for key, value in pq.read_metadata(path).metadata.items() if key.startswith(b"reelsift")}
    pq.write_table(rows.replace_schema_metadata(notes), copy)
