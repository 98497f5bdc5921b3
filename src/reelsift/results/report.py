"""report.html: what each stage let through, and what it cost."""

from pathlib import Path

import jinja2

from reelsift.storage.files import atomic, read_json


def write_report(folder: Path, experiments: list[str]) -> None:
    pages = jinja2.Environment(loader=jinja2.PackageLoader("reelsift.results", "."), autoescape=True)
    page = pages.get_template("report.html.jinja").render(experiments=experiments, **read_json(folder / "summary.json"))
    with atomic(folder / "report.html") as draft:
        draft.write_text(page, encoding="utf-8")
