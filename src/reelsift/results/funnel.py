"""The lines with which a run ends."""

import shlex
from pathlib import Path

from reelsift.planning.plan import Plan
from reelsift.storage.files import read_json
from reelsift.storage.layout import COMPARISON

EXPORT_NOTES = {
    "left_out": "left out (see left_out.csv)",
    "edited_files": "files that you edited are kept as they are",
    "without_caption": "have no caption (see caption.enabled)",
}


def closing_lines(plan: Plan) -> str:
    """Of what is there: a run may be told to stop early."""
    layout, done = plan.layout, [name for name in plan.variants if plan.layout.stamp(name).exists()]
    lines = []
    for name in done:
        counts = read_json(layout.results(name) / "summary.json")["counts"]
        lines += [f"{name}: {counts['selected']:,} selected" if name else funnel(layout.out)]
        if counts["review"] and not name:
            lines.append(f"  To judge the unsure clips: reelsift review {shlex.quote(str(layout.out))}")
        for output in filter(Path.exists, map(layout.output, plan.jobs("export", [name]))):
            counts = read_json(output)
            notes = "".join(f"; {counts[key]:,} {note}" for key, note in EXPORT_NOTES.items() if counts[key])
            lines.append(f"  {counts['exported']:,} clips exported to {layout.export(name)}{notes}")
    if plan.settings.export.preset and not plan.jobs("export"):
        lines.append("  These are timestamps. For files too, set export.formats.")
    if len(done) > 1:
        lines.append(f"Comparison: {layout.out / COMPARISON[0]}")
    return "\n".join(lines)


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
