"""summary.json: counts, costs and provenance, and for a pilot the projection to the whole job."""

import platform
import subprocess
from importlib import metadata
from typing import Any

import pandas as pd

from reelsift.planning.catalog import estimated_seconds
from reelsift.planning.plan import LATE_STAGES, MODEL_STAGES, PACK_STAGES, Plan
from reelsift.results.usage import add_model_use
from reelsift.selection.rules import causes
from reelsift.sources.tables.media import MISSING
from reelsift.storage.files import read_json

LIBRARIES = [
    "reelsift",
    "snakemake",
    "av",
    "opencv-python-headless",
    "numpy",
    "torch",
    "open-clip-torch",
    "faiss-cpu",
    "faiss-gpu",
]


def summarise(plan: Plan, experiment: str, videos: pd.DataFrame, shots: int, clips: pd.DataFrame) -> dict[str, Any]:
    selected = clips["verdict"] == "selected"
    summary: dict[str, Any] = {
        "counts": {
            "videos": len(videos),
            **{f"videos_{status}": int((videos["status"] == status).sum()) for status in ("ok", "failed", "filtered")},
            "videos_missing": int(videos["reason"].str.startswith(MISSING).sum()),
            "videos_to_retry": int(videos["retry"].sum()),
            "files_passed_over": plan.totals.passed_over_files,
            "shots": shots,
            "clips": len(clips),
            **{v: int((clips["verdict"] == v).sum()) for v in ("selected", "review", "rejected", "duplicate")},
            "video_hours": float(videos.loc[videos["status"] == "ok", "duration_s"].sum() / 3600),
            "selected_hours": float(clips.loc[selected, "duration_s"].sum() / 3600),
        },
        "reasons": causes(clips.loc[~selected, "reason"]),
        "stages": {
            stage: _cost(plan, experiment, stage) for stage in (*PACK_STAGES, *MODEL_STAGES, "dedup", *LATE_STAGES)
        },
        "provenance": {"configuration": plan.variants[experiment].model_dump(), "versions": _versions(), "models": {}},
    }
    add_model_use(summary, plan, experiment, clips)
    if plan.settings.sample:
        summary["projection"] = _projection(plan, experiment, summary)
    return summary


def _cost(plan: Plan, experiment: str, stage: str) -> dict[str, float]:
    paths = [plan.layout.output(job, "cost") for job in plan.jobs(stage, [experiment])]
    costs = [read_json(path) for path in paths if path.exists()]
    times = {key: round(sum(cost[key] for cost in costs), 2) for key in ("cpu_s", "wall_s")}
    return {"jobs": len(costs), **times, "peak_mb": max((cost["peak_mb"] for cost in costs), default=0)}


def _versions() -> dict[str, str]:
    versions = {name: found.version for name in LIBRARIES for found in metadata.distributions(name=name)}
    banner = subprocess.run(["ffprobe", "-version"], capture_output=True, text=True).stdout.split()
    return versions | {"python": platform.python_version(), "ffprobe": "".join(banner[2:3])}


def _projection(plan: Plan, experiment: str, summary: dict[str, Any]) -> dict[str, float]:
    """Scaled by size in bytes, which follows length better than the number of files does."""
    totals, counts, stages = plan.totals, summary["counts"], summary["stages"]
    scale = totals.listed_bytes / max(totals.run_bytes, 1)
    if not totals.knows_sizes:
        scale = totals.listed_videos / max(totals.run_videos, 1)
    # A sample may use packs that hold other videos too.
    packed = sum(estimated_seconds(pack.videos, pack.size_bytes) for pack in plan.packs)
    pack_scale = estimated_seconds(totals.listed_videos, totals.listed_bytes) / packed
    if not totals.knows_sizes:
        pack_scale = totals.listed_videos / sum(pack.videos for pack in plan.packs)
    jobs = [job for stage in PACK_STAGES for job in plan.jobs(stage, [experiment])]
    files = [path for job in jobs for path in plan.layout.output(job).parent.glob(f"{job.video}.*")]
    files += [
        path
        for name in {pack.gpu_pack for pack in plan.packs}
        for path in plan.layout.journal("", "").glob(f"*/{name}/*")
    ]
    return {
        "sampled_videos": totals.run_videos,
        "videos": totals.listed_videos,
        "video_hours": counts["video_hours"] * scale,
        "selected": round(counts["selected"] * scale),
        "selected_hours": counts["selected_hours"] * scale,
        "cpu_hours": sum(stages[stage]["cpu_s"] for stage in PACK_STAGES) * pack_scale / 3600,
        "gpu_hours": sum(stages[stage]["model_s"] for stage in (*MODEL_STAGES, "caption")) * scale / 3600,
        "disk_gb": sum(path.stat().st_size for path in files) * pack_scale / 1e9,
    }
