"""The comparison as CSV and LaTeX."""

import re
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from reelsift.reports.ablations.metrics import Estimate
from reelsift.reports.render import number
from reelsift.storage.files import atomic
from reelsift.storage.sheets import write_csv

HEADINGS = {
    "precision": "Precision", "recall": "Recall", "f1": "F1", "miss_rate": "Miss rate",
    "false_accept_rate": "False accepts",
}  # fmt: skip
LATEX_NAMES = {
    "\\": "textbackslash", "~": "textasciitilde", "^": "textasciicircum", "<": "textless", ">": "textgreater",
    "|": "textbar",
}  # fmt: skip


@dataclass(frozen=True)
class ComparisonRow:
    experiment: str
    changes: dict[str, object]  # Its settings that differ from the configuration's.
    clips: int  # Selected by the machine, as are the hours.
    hours: float
    overlap: float  # With the configuration's own selection.
    cpu_s: float  # Of the stages without a model.
    model_calls: int
    model_s: float
    accuracy: dict[str, Estimate]
    metrics: dict[str, float]  # From the user's command.

    @property
    def name(self) -> str:
        return self.experiment or "(main)"


def metric_names(rows: list[ComparisonRow]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row.metrics))


def write_comparison_csv(path: Path, rows: list[ComparisonRow], labels: int, is_sample: bool) -> None:
    records = []
    for row in rows:
        record = {"experiment": row.name, "changes": "; ".join(f"{key}={value}" for key, value in row.changes.items())}
        plain = {name: getattr(row, name) for name in ("clips", "hours", "overlap", "cpu_s", "model_calls", "model_s")}
        if row.accuracy:
            plain |= {"labels": labels, "labels_are_random_sample": is_sample}
        for name, estimate in row.accuracy.items():
            plain |= {name: estimate.value, f"{name}_low": estimate.low, f"{name}_high": estimate.high}
        records.append(record | plain | {f"metric.{name}": value for name, value in row.metrics.items()})
    write_csv(path, pd.DataFrame(records).round({"hours": 6, "overlap": 6}))


def write_comparison_latex(path: Path, rows: list[ComparisonRow], note: str) -> None:
    metrics = metric_names(rows)
    header = ["Experiment", "Clips", "Hours", "Overlap", "CPU s", "Model calls", "Model s"]
    lines = [[*header, *(HEADINGS[name] for name in rows[0].accuracy), *map(_escaped, metrics)]]
    for row in rows:
        cells = [_escaped(row.name), f"{row.clips:,}", f"{row.hours:.2f}", f"{row.overlap:.2f}", f"{row.cpu_s:,.0f}"]
        rates = [
            f"{e.value:.3f} {{\\scriptsize [{e.low:.2f}, {e.high:.2f}]}}" if e.value == e.value else "--"
            for e in row.accuracy.values()
        ]
        cells += [f"{row.model_calls:,}", f"{row.model_s:,.0f}"]
        lines.append([*cells, *rates, *(number(row.metrics.get(m)) or "--" for m in metrics)])
    head, *body = (" & ".join(cells) + r" \\" for cells in lines)
    opening = rf"\begin{{tabular}}{{l{'r' * (len(lines[0]) - 1)}}}"
    text = [f"% {note}", opening, r"\hline", head, r"\hline", *body, r"\hline", r"\end{tabular}", ""]
    with atomic(path) as draft:
        draft.write_text("\n".join(text), encoding="utf-8")


def _escaped(text: str) -> str:
    return re.sub(
        r"[\\~^<>|&%$#_{}]",
        lambda found: f"\\{LATEX_NAMES[found[0]]}{{}}" if found[0] in LATEX_NAMES else f"\\{found[0]}",
        " ".join(text.split()),
    )
