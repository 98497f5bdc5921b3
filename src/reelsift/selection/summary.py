"""summary.json: counts, costs and provenance, and for a pilot the projection to the whole job."""

import platform
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas as pd

from reelsift.config.settings import Settings
from reelsift.measures.registry import STAGES, measures_of
from reelsift.models.journal_names import embed_journal, review_journal
from reelsift.selection.measured import key_column
from reelsift.selection.rules import causes
from reelsift.selection.tables import FinalTables
from reelsift.sources.tables.media import MISSING
from reelsift.storage.files import read_cached_json
from reelsift.storage.journal import COSTS
from reelsift.storage.packs import PackFiles, all_journals, journals_of_packs

LIBRARIES = [
    "reelsift", "snakemake", "av", "opencv-python-headless", "numpy", "torch", "open-clip-torch", "faiss-cpu",
    "faiss-gpu",
]  # fmt: skip
CPU_STAGES = ("download", "ffprobe", "split", "score")


@dataclass(frozen=True, kw_only=True)
class Totals:
    """What the listing of the sources found."""

    listed_videos: int  # Usable ones, before sampling.
    listed_bytes: int
    run_videos: int  # After sampling.
    passed_over_files: int
    clip_scale: float  # How many times the run's footage the whole listing is.
    pack_scale: float  # The same for the packs in use, which may hold other videos too.


def summarise(
    tables: FinalTables,
    packs: Sequence[PackFiles],
    settings: Settings,
    totals: Totals,
    cost_files: Mapping[str, list[Path]],
) -> dict[str, Any]:
    """`cost_files` has, for each stage, those that its jobs wrote."""
    clips = tables.clips
    summary: dict[str, Any] = {
        "counts": _counts(tables, totals),
        "reasons": causes(clips.loc[clips["verdict"] != "selected", "reason"]),
        "stages": {stage: _cost(paths) for stage, paths in cost_files.items()},
        "provenance": {"configuration": settings.model_dump(), "versions": _versions(), "models": {}},
    }
    _add_model_use(summary, clips, packs, settings)
    if settings.sample:
        summary["projection"] = _projection(summary, packs, totals)
    return summary


def _counts(tables: FinalTables, totals: Totals) -> dict[str, float]:
    videos, clips = tables.videos, tables.clips
    return {
        "videos": len(videos),
        **{f"videos_{status}": int((videos["status"] == status).sum()) for status in ("ok", "failed", "filtered")},
        "videos_missing": int(videos["reason"].str.startswith(MISSING).sum()),
        "videos_to_retry": int(videos["retry"].sum()),
        "files_passed_over": totals.passed_over_files,
        "shots": len(tables.shots),
        "clips": len(clips),
        **{v: int((clips["verdict"] == v).sum()) for v in ("selected", "review", "rejected", "duplicate")},
        "video_hours": float(videos.loc[videos["status"] == "ok", "duration_s"].sum() / 3600),
        "selected_hours": float(clips.loc[clips["verdict"] == "selected", "duration_s"].sum() / 3600),
    }


def _cost(paths: list[Path]) -> dict[str, float]:
    costs = list(filter(None, map(read_cached_json, paths)))
    times = {key: round(sum(cost[key] for cost in costs), 2) for key in ("cpu_s", "wall_s")}
    return {"jobs": len(costs), **times, "peak_mb": max((cost["peak_mb"] for cost in costs), default=0)}


def _versions() -> dict[str, str]:
    versions = {name: found.version for name in LIBRARIES for found in metadata.distributions(name=name)}
    banner = subprocess.run(["ffprobe", "-version"], capture_output=True, text=True).stdout.split()
    return versions | {"python": platform.python_version(), "ffprobe": "".join(banner[2:3])}


def _add_model_use(
    summary: dict[str, Any], clips: pd.DataFrame, packs: Sequence[PackFiles], settings: Settings
) -> None:
    """Adds the calls, time and tokens behind these results, whichever run asked, and the models' digests."""
    journals, stages, keys = journals_of_packs(packs), summary["stages"], clips["frames_key"]

    def use(name: str, journal: str, used_keys: pd.Series) -> dict[str, float]:
        answers = journals.answers(journal, [*COSTS, "model"])
        answers = answers[answers.index.isin(used_keys)]
        summary["provenance"]["models"][name] = sorted(set(answers["model"]) - {""})
        tokens = {column: int(answers[column].sum()) for column in COSTS[1:]}
        return {"model_calls": len(answers), "model_s": round(float(answers["seconds"].sum()), 2), **tokens}

    is_embedded = clips["verdict"].isin(["selected", "duplicate"]) & settings.embed.enabled
    stages["review"] |= use("review", review_journal(settings), keys[clips["review_reason"].notna()])
    stages["embed"] |= use("embed", embed_journal(settings), keys[is_embedded])
    for stage in STAGES:
        own = {m.name: use(m.name, m.journal, clips[key_column(m)]) for m in measures_of(settings, stage)}
        totals = {key: round(sum(m[key] for m in own.values()), 2) for key in ("model_calls", "model_s", *COSTS[1:])}
        stages[stage] |= {**totals, "measures": own}


def _projection(summary: dict[str, Any], packs: Sequence[PackFiles], totals: Totals) -> dict[str, float]:
    counts, stages = summary["counts"], summary["stages"]
    tables = [table for pack in packs for table in (pack.scans, pack.clips)]
    files = [path for table in tables for path in table.parent.glob(f"{table.stem}.*")]
    files += [path for journals in all_journals(packs) for path in journals.root.glob(f"*/{journals.gpu_pack}/*")]
    model_s = sum(stages[stage]["model_s"] for stage in ("measure", "review", "embed", "caption"))
    return {
        "sampled_videos": totals.run_videos,
        "videos": totals.listed_videos,
        "video_hours": counts["video_hours"] * totals.clip_scale,
        "selected": round(counts["selected"] * totals.clip_scale),
        "selected_hours": counts["selected_hours"] * totals.clip_scale,
        "cpu_hours": sum(stages[stage]["cpu_s"] for stage in CPU_STAGES) * totals.pack_scale / 3600,
        "gpu_hours": model_s * totals.clip_scale / 3600,
        "disk_gb": sum(path.stat().st_size for path in files) * totals.pack_scale / 1e9,
    }
