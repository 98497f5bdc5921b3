"""The lines with which a run ends."""

from pathlib import Path

from reelsift.storage.files import read_json


def funnel(folder: Path) -> str:
    summary = read_json(folder / "summary.json")
    n = summary["counts"]
    steps = (f"{n[name]:,} {name[:-1] if n[name] == 1 else name}" for name in ("videos", "shots", "clips"))
    lines = [f"{' → '.join(steps)} → {n['selected']:,} selected"]
    others = {
        "clips rejected": n["rejected"], "duplicates": n["duplicate"], "for a person to review": n["review"],
        "videos failed": n["videos_failed"], "of them missing": n["videos_missing"],
        "videos filtered": n["videos_filtered"],
        "to be tried again by the next run": n["videos_to_retry"],
    }  # fmt: skip
    if told := [f"{what}: {count:,}" for what, count in others.items() if count]:
        lines.append("  " + "; ".join(told))
    if whole := summary.get("projection"):
        lines += [
            f"  Projected from {whole['sampled_videos']:,} to all {whole['videos']:,} videos: "
            f"{whole['selected']:,} clips ({_rough(whole['selected_hours'])} h), {_rough(whole['disk_gb'])} GB,",
            f"  {_rough(whole['cpu_hours'])} CPU hours and {_rough(whole['gpu_hours'])} GPU hours "
            "(on the pilot's hardware)",
        ]
    return "\n".join([*lines, f"  Results: {folder}"])


def _rough(amount: float) -> str:
    return f"{amount:,.0f}" if amount >= 10 else f"{amount:.2g}"
