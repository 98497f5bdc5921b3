"""report.html and the page of each stage."""

from collections.abc import Mapping
from pathlib import Path

from reelsift.reports.pages import dedup, overview, probe, review, score, select, split
from reelsift.reports.render import write_page
from reelsift.reports.results import Results
from reelsift.reports.thumbnails import Gallery, Thumbnails
from reelsift.storage.layout import PAGES

CONTENT = {
    "overview": overview.content, "probe": probe.content, "split": split.content, "score": score.content,
    "review": review.content, "dedup": dedup.content, "select": select.content,
}  # fmt: skip


def write_report(results: Results, thumbnails: Thumbnails, files: Mapping[str, Path]) -> None:
    """`files` says where each of `PAGES` goes."""
    for page, path in PAGES.items():
        gallery = Gallery(thumbnails, results)
        content = CONTENT[page](results, gallery)
        write_page(files[page], page, **content, **frame(results, page, path, gallery))


def frame(results: Results, page: str, path: str, gallery: Gallery) -> dict[str, object]:
    """What every page needs around its content."""
    home = "../" * path.count("/")
    is_snapshot = results.folder == results.layout.snapshot
    return {
        "page": page,
        "pages": PAGES,
        "home": home,
        "root": None if is_snapshot else home + ("../../" if results.experiment else ""),
        "experiment": results.experiment,
        "counts": results.summary["counts"],
        "pictures": gallery.pictures,
    }
