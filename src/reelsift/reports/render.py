"""From a template to a page. Everything that a template is given is escaped."""

from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from reelsift.storage.files import atomic


@cache
def templates() -> jinja2.Environment:
    loaders = [jinja2.PackageLoader(f"reelsift.{package}") for package in ("reports", "review_ui", "reports.ablations")]
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(loaders), autoescape=True, trim_blocks=True, lstrip_blocks=True, auto_reload=False
    )
    environment.filters |= {"number": number, "span": span, "share": share, "clock": clock}
    return environment


def write_page(path: Path, template: str, **content: Any) -> None:
    page = templates().get_template(f"{template}.html.jinja").render(**content)
    with atomic(path) as draft:
        draft.write_text(page, encoding="utf-8", errors="backslashreplace")


def number(value: Any) -> str:
    if not isinstance(value, int | float) or value != value:
        return ""
    return f"{value:,.0f}" if abs(value) >= 1000 or value == round(value) else f"{value:.4g}"


def span(seconds: Any) -> str:
    if not isinstance(seconds, int | float):
        return ""
    unit, length = ("h", 3600) if seconds >= 3600 else ("min", 60) if seconds >= 60 else ("s", 1)
    return f"{seconds / length:,.1f} {unit}"


def share(fraction: float) -> str:
    return "" if fraction != fraction else f"{fraction:.1%}"


def clock(seconds: float) -> str:
    return str(timedelta(seconds=int(seconds))).removeprefix("0:")
