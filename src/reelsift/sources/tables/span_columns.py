"""Which columns of someone's own table give a span, and which span a row's cells stand for."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from reelsift.records import WHOLE
from reelsift.sources.rows import frame_span_key
from reelsift.sources.tables.layout import Fields, as_text
from reelsift.sources.tables.times import NO_VALUE, frame_number, looks_like_time, seconds, span_of

# Patterns of plain names, the surest first.
OWNER = "(?:clip|segment|scene|shot|trim|cut|time|tc|ts|t)?"
POINT = "(?:time|timestamp|timecode|tc|ts|point|offset|at)?"
UNIT = "(?:(?:in)?(?:s|secs?|seconds|(?P<ms>ms|msec|millis|milliseconds)))?"
LARGE_UNIT = "(?:mins?|minutes?|h|hours?)"
OTHER_UNIT = f"(?:in)?(?:{LARGE_UNIT}|us|microseconds|ns|pts|ticks?|samples?)"
NUMBER = "(?:number|num|no|index|idx)?"
SURE_NAMES = {
    "start": f"(?:start|starttime|starttimestamp|begin){UNIT}",
    "end": f"(?:end|endtime|endtimestamp|stop){UNIT}",
    "duration": f"duration{UNIT}",
}
START, END = "(?:start|begin|in|from)", "(?:end|stop|finish|out|to|until)"
# These may mean something else, such as the places that a journey went from and to.
LIKELY_NAMES = {
    "start": f"{OWNER}{START}{POINT}{UNIT}",
    "end": f"{OWNER}{END}{POINT}{UNIT}",
    "duration": f"{OWNER}(?:duration|dur|length){UNIT}",
}
FRAME_NAMES = {
    "start": f"(?:{START}|first)frame{NUMBER}|frame{START}",
    "end": f"{END}frame{NUMBER}|frame{END}",
    "duration": "(?:num|n)?frames|framecount|(?:duration|length)(?:in)?frames",
}
UNREADABLE_NAMES = re.compile(f"{OWNER}(?:start|begin|end|stop){POINT}{OTHER_UNIT}|lastframe{NUMBER}")
RANGE_NAMES = re.compile("(?:time)?(?:span|range|segment|interval)s?|time(?:stamp|code)?s?")
RANGE = re.compile(r"""[\[('" ]*\d[\d:.]*['" ]*(?:[-\u2013]|-->|to|,(?=.*[\])]))['" ]*\d[\d:.]*[\])'" ]*""")
ROUNDING_S = 1  # Durations are often given in whole seconds.
HOW_TO_WRITE = "give `start` and `end` in seconds, or `start_frame` and `end_frame`; or rename the column"


@dataclass(frozen=True)
class SpanColumns:
    """Plain names, by what they mean: `start`, `end` or `duration`."""

    sure: dict[str, str]
    likely: dict[str, str]
    frames: dict[str, str]
    unreadable: list[str]
    ranges: list[str]


@lru_cache(256)
def span_columns(names: tuple[str, ...]) -> SpanColumns | None:
    """Returns None if no column may give a span. A duration alone is the video's."""

    def matching(patterns: dict[str, str]) -> dict[str, str]:
        found = {meaning: [name for name in names if re.fullmatch(p, name)] for meaning, p in patterns.items()}
        return {meaning: min(own, key=_preference) for meaning, own in found.items() if own}

    sure, frames = matching(SURE_NAMES), matching(FRAME_NAMES)
    likely = {meaning: name for meaning, name in matching(LIKELY_NAMES).items() if meaning not in sure}
    unreadable, ranges = list(filter(UNREADABLE_NAMES.fullmatch, names)), list(filter(RANGE_NAMES.fullmatch, names))
    if {*sure, *likely, *frames} <= {"duration"} and not unreadable and not ranges:
        return None
    return SpanColumns(sure, likely, frames, unreadable, ranges)


def span_in(fields: Fields, columns: SpanColumns) -> str:
    """Returns the row's span. Times stand before frames, with which only a decode can tell what to leave out."""
    times = _time_columns(fields, columns)
    timed, counted = _filled_sides(fields, times), _filled_sides(fields, columns.frames)
    _refuse_unreadable(fields, columns, has_both_ends=len(timed) == 2 or len(counted) == 2)
    if counted - timed:
        if timed - counted:
            raise ValueError(f"one end of its span is a time and the other a frame; {HOW_TO_WRITE}")
        return _span_of_frames(fields, columns.frames, times)
    return _span_of_times(fields, times) if times.keys() - {"duration"} else WHOLE


def _preference(name: str) -> tuple[bool, bool, int]:
    """Of two spellings, the one in seconds, and then the shorter."""
    return "timecode" in name, name.endswith("ms"), len(name)


def _filled_sides(fields: Fields, names: dict[str, str]) -> set[str]:
    return {side for side in ("start", "end") if as_text(fields.get(names.get(side, ""))).lower() not in NO_VALUE}


def _time_columns(fields: Fields, columns: SpanColumns) -> dict[str, str]:
    """A column with a likely name counts in the rows where one of its kind holds a time."""
    timed = [meaning for meaning, name in columns.likely.items() if looks_like_time(fields.get(name))]
    if not timed:
        return columns.sure
    sides = {meaning: name for meaning, name in columns.likely.items() if meaning != "duration"}
    times = columns.sure | {meaning: columns.likely[meaning] for meaning in timed}
    if timed != ["duration"]:
        times |= sides
        if len(times) == 1:
            column = fields.columns[columns.likely[timed[0]]]
            raise ValueError(f"'{column}' may be the {timed[0]} of a span, or something else; {HOW_TO_WRITE}")
    return times


def _refuse_unreadable(fields: Fields, columns: SpanColumns, has_both_ends: bool) -> None:
    """Beside a span that can be read, such columns only repeat it, unless they hold its minutes or hours."""
    for name in columns.unreadable:
        if looks_like_time(fields.get(name)) and (not has_both_ends or re.search(f"{LARGE_UNIT}$", name)):
            cause = "may or may not belong to the span" if name.startswith("last") else "is in a unit that is not read"
            raise ValueError(f"'{fields.columns[name]}' {cause}; {HOW_TO_WRITE}")
    for name in columns.ranges:
        if not has_both_ends and RANGE.fullmatch(as_text(fields.get(name))):
            raise ValueError(f"'{fields.columns[name]}' holds both ends of a span; {HOW_TO_WRITE}")


def _span_of_times(fields: Fields, names: dict[str, str]) -> str:
    start, end = (_in_seconds(fields.take(names.get(side)), side, names) for side in ("start", "end"))
    if "duration" not in names:
        return span_of(start, end)
    # Beside a column of ends it may well be the video's length, so it stays among the extra columns.
    cell = (fields.get if "end" in names else fields.take)(names["duration"])
    if end is None:
        duration = _in_seconds(cell, "duration", names) if "start" in names else None
        return span_of(start, None if duration is None else (start or 0) + duration)
    span = span_of(start, end)
    duration = _in_seconds(cell, "duration", names) if looks_like_time(cell) else None
    if duration and duration <= end - ROUNDING_S and abs(end - (start or 0) - duration) >= ROUNDING_S:
        raise ValueError(
            f"'{fields.columns[names['duration']]}' is {duration:g} s, which is neither the length of the span from "
            f"{start or 0:g} to {end:g} s nor that of a video which holds it; correct one of them, or rename the column"
        )
    return span


def _in_seconds(cell: Any, meaning: str, names: dict[str, str]) -> float | None:
    found = seconds(cell)
    if found and _is_in_milliseconds(names[meaning], meaning) and ":" not in str(cell):
        return found / 1000
    return found


@lru_cache(256)
def _is_in_milliseconds(name: str, meaning: str) -> bool:
    match = re.fullmatch(LIKELY_NAMES[meaning], name)
    return bool(match and match["ms"])


def _span_of_frames(fields: Fields, names: dict[str, str], times: dict[str, str]) -> str:
    start, end = (frame_number(fields.take(names.get(side))) for side in ("start", "end"))
    if end is None and "duration" in names and (count := frame_number(fields.get(names["duration"]))) is not None:
        end = (start or 0) + count
    if end is None and as_text(fields.get(times.get("duration", ""))):
        raise ValueError(f"its span starts at a frame, and has a duration in an unknown unit; {HOW_TO_WRITE}")
    if end is not None and end < (start or 0):
        raise ValueError(f"the end frame {end} lies before the start frame {start}")
    return frame_span_key(start or 0, end)
