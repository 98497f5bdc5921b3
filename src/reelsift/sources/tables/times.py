"""Times as people and spreadsheets write them."""

import datetime as dt
import math
import re
from typing import Any
from unicodedata import normalize

from reelsift.sources.rows import span_key
from reelsift.sources.tables.layout import as_text

CLOCK = re.compile(r"(?:(\d+):)?(\d+):([0-5]?\d(?:[.,]\d+)?)(?:\s*([ap]m))?")
DECIMAL = r"\d+(?:[.,]\d+)?"
UNITS = re.compile(rf"(?:({DECIMAL})\s*h\s*)?(?:({DECIMAL})\s*m(?:in)?\s*)?(?:({DECIMAL})\s*s(?:ec(?:onds?)?)?)?")
AMBIGUOUS = re.compile(r"[1-9]\d{0,2},\d{3}")
GROUPED = re.compile(r"\d{1,3}([,. '])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
FRAME_NUMBER = re.compile(r"\d+(?:[.,]00?)?|\d(?:[.,]\d+)?e\+?\d+")  # Not 1.000, which may be a thousand.
NO_VALUE = ("", "-", "n/a", "na", "nan", "null", "none")
DIGITS_AND_MARKS = re.compile(r"\d[\d:;.,]*")


def span_of(start: Any, end: Any) -> str:
    start_s, end_s = seconds(start), seconds(end)
    if end_s is not None and end_s < (start_s or 0):
        raise ValueError(f"the end '{end}' lies before the start '{start}'")
    return span_key(start_s, end_s)


def seconds(value: Any) -> float | None:
    """None for an empty cell. Two parts are minutes and seconds."""
    if isinstance(value, str):
        found = _from_text(normalize("NFKC", value).strip().lower())
    elif isinstance(value, dt.time):
        found = value.hour * 3600 + value.minute * 60 + value.second + value.microsecond / 1e6
    elif isinstance(value, dt.timedelta):
        found = value.total_seconds()
    elif value is None or (isinstance(value, int | float) and not isinstance(value, bool)):
        found = value
    else:
        raise ValueError(f"'{value}' is not a time; write seconds, or HH:MM:SS.mmm")
    if found is None or math.isnan(found):
        return None
    if not 0 <= found < math.inf:
        raise ValueError(f"'{value}' is not a time within a video")
    return found


def looks_like_time(value: Any) -> bool:
    """Also true of what was meant as a time but cannot be read, such as a timecode with frames."""
    try:
        return seconds(value) is not None
    except ValueError:
        return bool(DIGITS_AND_MARKS.fullmatch(str(value).strip()))


def frame_number(value: Any) -> int | None:
    """None for an empty cell."""
    text = as_text(value).lower()
    if text in NO_VALUE:
        return None
    if not FRAME_NUMBER.fullmatch(text) or not _number(text).is_integer():
        raise ValueError(f"'{text[:40]}' is not a frame number; write it in digits alone, counted from 0")
    return int(_number(text))


def _from_text(text: str) -> float | None:
    if clock := CLOCK.fullmatch(text):
        hours = int(clock[1] or 0)
        if clock[4]:  # A spreadsheet that took the time for one of the day.
            hours = hours % 12 + 12 * (clock[4] == "pm")
        return hours * 3600 + int(clock[2]) * 60 + _number(clock[3])
    if text in NO_VALUE:
        return None
    if AMBIGUOUS.fullmatch(text):
        raise ValueError(
            f"'{text}' may be {text.replace(',', '.')} or {text.replace(',', '')} seconds; write one of those"
        )
    try:
        return _number(text)
    except ValueError:
        if grouped := GROUPED.fullmatch(text):
            return _number(text.replace(grouped[1], ""))
        if units := UNITS.fullmatch(text):
            return sum(_number(part or "0") * unit for part, unit in zip(units.groups(), (3600, 60, 1), strict=True))
        raise ValueError(f"'{text}' is not a time; write seconds, or HH:MM:SS.mmm") from None


def _number(text: str) -> float:
    return float(text.replace(",", "."))
