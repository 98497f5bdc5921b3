"""Keeps what people typed into sheets from being overwritten, or from losing its date."""

import codecs
import hashlib
import os
import re
from collections.abc import Iterable
from pathlib import Path

from reelsift.selection.decisions.places import beside_tables, decision_files, is_log
from reelsift.selection.decisions.sheet_dates import SheetDates
from reelsift.selection.decisions.sheets import FILLED_IN, read_sheet
from reelsift.storage.files import atomic
from reelsift.storage.layout import Layout

ORIGINAL = "review_required.csv"
# How a run writes a CSV file. Spreadsheets quote less, so a sheet that one of them saved never matches.
QUOTED = rb'"(?:[^"]++|"")*+"'
WRITTEN_CELL = rb"(?:%s|true|false|nan|-?inf|[-+.e\d]*+)" % QUOTED
WRITTEN_HEADER = re.compile(rb"%s(%s(?:,%s)*+)\r\n" % (codecs.BOM_UTF8, QUOTED, QUOTED))


def secure_sheets(layout: Layout, others: Iterable[str] = (), encoding: str | None = None) -> None:
    """Dates what is new in every sheet, and rescues the filled-in originals. A real run calls it under its lock."""
    date_sheets(layout, others, encoding)
    for path in beside_tables(layout, ORIGINAL):
        rescue_filled_in_sheet(path, layout.decisions, encoding)


def date_sheets(layout: Layout, others: Iterable[str], encoding: str | None) -> None:
    """Records the date of each new cell, also in a sheet that has a mistake elsewhere."""
    dates = SheetDates(layout.decisions)
    for path in decision_files(layout, others):
        if not is_log(path):
            dates.record(read_sheet(path, encoding))


def sheet_versions(layout: Layout, others: Iterable[str]) -> dict[Path, tuple[int, int]]:
    """Returns each sheet's size and time, which tell cheaply whether any has to be dated again."""
    stats = {path: path.stat() for path in decision_files(layout, others) if not is_log(path) and path.exists()}
    return {path: (stat.st_size, stat.st_mtime_ns) for path, stat in stats.items()}


def rescue_filled_in_sheet(sheet: Path, decisions_folder: Path, encoding: str | None = None) -> Path | None:
    """Copies a review_required.csv that someone has worked on into the decisions folder, whatever they wrote.

    Returns the copy, or None if the sheet is absent or still as the run wrote it.
    """
    try:
        saved, content = sheet.stat().st_mtime_ns, sheet.read_bytes()
    except FileNotFoundError:
        return None
    if not content or _is_untouched(content):
        return None
    copy = decisions_folder / f"{sheet.stem}-{hashlib.sha256(content).hexdigest()[:8]}.csv"
    if not copy.exists():  # One that exists may have been corrected since.
        with atomic(copy) as draft:
            draft.write_bytes(content)
            os.utime(draft, ns=(saved, saved))
        SheetDates(decisions_folder).record(read_sheet(copy, encoding))
    return copy


def _is_untouched(content: bytes) -> bool:
    """Whether it has exactly the form in which a run writes it, with nothing in the columns to fill in."""
    header = WRITTEN_HEADER.match(content)
    if not header:
        return False
    names = [name[1:-1].decode(errors="replace") for name in re.findall(QUOTED, header[1])]
    row = b",".join(b'""' if name in FILLED_IN else WRITTEN_CELL for name in names)
    return bool(re.compile(rb"(?:%s\r\n)*+" % row).fullmatch(content, header.end()))
