"""The lines with which a run ends."""

import shlex
from pathlib import Path
from typing import Any

from reelsift.export.ledger import MANIFEST, read_header
from reelsift.stages import export
from reelsift.storage.files import atomic, read_cached_json, read_json
from reelsift.storage.layout import COMPARISON
from reelsift.workflow.plan import Plan

EXPORT_NOTES = {
    "left_out": "left out (see left_out.csv)",
    "edited_files": "files that you edited are kept as they are",
    "set_aside": "damaged or changed files were replaced, and are kept in export-set-aside/",
    "without_caption": "have no caption (see caption.enabled)",
}


def write_closing_lines(plan: Plan) -> str:
    """Returns them without the plan's notes, which Snakemake's own output has at its start."""
    lines = _closing_lines(plan)
    with atomic(plan.layout.closing_lines) as draft:
        draft.write_text("\n".join([*lines, *plan.notes]), encoding="utf-8", errors="backslashreplace")
    return "\n".join(lines)


def _closing_lines(plan: Plan) -> list[str]:
    """They tell of what is there, since a run may have been told to stop early."""
    layout = plan.layout
    with_tables = (name for name in plan.experiments if read_cached_json(layout.results(name) / "summary.json"))
    stamps = {name: stamp for name in with_tables if (stamp := read_cached_json(layout.stamp(name)))}
    lines = []
    for name, stamp in stamps.items():
        counts = read_json(layout.results(name) / "summary.json")["counts"]
        lines.append(f"{name}: {counts['selected']:,} selected" if name else funnel(layout.out))
        if counts["review"] and not name:
            lines.append(f"  To judge the unsure clips: reelsift review {shlex.quote(str(layout.out))}")
        if counts.get("unmatched_decisions") and not name:
            listed = layout.out / "unmatched_decisions.csv"
            lines.append(f"  People's decisions that match no clip: {counts['unmatched_decisions']:,} (see {listed})")
        lines += _on_export(plan, name, stamp)
    if plan.settings.export.preset and not plan.settings.export.formats:
        lines.append("  These are timestamps. For files too, set export.formats.")
    if len(stamps) > 1:
        lines.append(f"Comparison: {layout.out / COMPARISON[0]}")
    return lines


def _on_export(plan: Plan, experiment: str, stamp: dict[str, Any]) -> list[str]:
    folder = plan.layout.export(experiment)
    for job in plan.jobs(export.STAGE, [experiment]):
        if counts := read_cached_json(plan.output(job)):
            is_new = counts["ended"] >= read_json(plan.layout.latest_run)["started"]
            counts |= {} if is_new else {"removed": 0, "set_aside": 0}
            notes = "".join(f"; {counts[key]:,} {note}" for key, note in EXPORT_NOTES.items() if counts[key])
            return [
                f"  {counts['exported']:,} clips exported to {folder}; {counts['removed']:,} removed from it{notes}"
            ]
    is_left_off = not plan.experiments[experiment].settings.export.formats
    if is_left_off and (folder / MANIFEST).exists() and read_header(folder).selection != stamp.get("selection"):
        return [f"  {folder} is stale: it no longer matches these tables. To bring it up to date, set export.formats."]
    return []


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
