"""When each cell of a sheet was filled in.

A file's time changes whenever it is copied or saved, so it dates a cell only once: when the cell is first seen.
The dates are kept in `decisions/sheet-dates/`, in a file for each sheet.
"""

import os
import time
from pathlib import Path

from reelsift.errors import ReelsiftError
from reelsift.selection.decisions.changes import Change
from reelsift.selection.decisions.sheets import Sheet
from reelsift.storage.files import fingerprint, read_json, write_json

Cell = tuple[str, str, bool | str]  # The clip, the field of its decision, and the value.
Dates = dict[Cell, float]


class SheetDates:
    """The dates that were on record when this object was made."""

    def __init__(self, decisions_folder: Path) -> None:
        self._decisions_folder = decisions_folder
        self._folder = decisions_folder / "sheet-dates"
        self._recorded = {path: _read_dates(path) for path in self._folder.glob("[!.]*.json")}

    def changes_in(self, sheet: Sheet) -> list[Change]:
        dates = self._dates_of(sheet)
        return [Change(when, clip_id, {name: value}) for (clip_id, name, value), when in dates.items()]

    def record(self, sheet: Sheet) -> None:
        path, dates = self._record_of(sheet), self._dates_of(sheet)
        recorded = self._recorded.get(path, {})
        if sheet.mistakes:  # Cells that cannot be read just now are not new once they can.
            dates = recorded | dates
        if dates != recorded:
            write_json(path, {"sheet": sheet.path.name, "cells": [[*cell, when] for cell, when in dates.items()]})

    def _dates_of(self, sheet: Sheet) -> Dates:
        cells = _cells_of(sheet)
        if not cells:
            return {}
        known = self._recorded.get(self._record_of(sheet)) or self._dates_of_originals(set(cells))
        saved = min(sheet.path.stat().st_mtime, time.time())  # Another computer's clock may run ahead.
        return {cell: known.get(cell, saved) for cell in cells}

    def _dates_of_originals(self, cells: set[Cell]) -> Dates:
        """A new file that repeats most of a known sheet is that sheet, renamed, moved or saved in another format."""
        inherited: Dates = {}
        for dates in self._recorded.values():
            repeated = cells & dates.keys()
            if 2 * len(repeated) >= len(dates):
                inherited |= {cell: max(dates[cell], inherited.get(cell, 0)) for cell in repeated}
        return inherited

    def _record_of(self, sheet: Sheet) -> Path:
        return self._folder / f"{fingerprint(os.path.relpath(sheet.path, self._decisions_folder))}.json"


def _cells_of(sheet: Sheet) -> list[Cell]:
    cells: list[Cell] = []
    for decision in sheet.decisions:
        if decision.accepted is not None:
            cells.append((decision.clip_id, "accepted", decision.accepted))
        if decision.caption is not None:
            cells.append((decision.clip_id, "caption", decision.caption))
    return cells


def _read_dates(path: Path) -> Dates:
    try:
        return {(clip_id, name, value): when for clip_id, name, value, when in read_json(path)["cells"]}
    except (ValueError, KeyError, TypeError):
        raise ReelsiftError(f"{path} is damaged; restore it, or delete it to date its sheet anew") from None
