"""The episode that a file's name speaks of."""

import re
from pathlib import PurePath

DIGITS = {character: value for value, character in enumerate("零一二三四五六七八九")} | {"〇": 0, "两": 2}  # noqa: RUF001
UNITS = {"十": 10, "百": 100, "千": 1000}
EPISODE = re.compile(
    rf"(?:s\d{{1,2}}[ ._-]?e|(?<![a-z0-9])(?:episode|ep|e)[ ._-]?)(\d{{1,4}})(?![a-z\d])"
    rf"|第\s*(\d+|[{''.join(DIGITS | UNITS)}]+)\s*[集话話回]",
    re.IGNORECASE,
)


def episode_label(source: str) -> str:
    """`E12` for `S01E12`, `Episode 12` or `第十二集`; empty if the name has none."""
    match = EPISODE.search(PurePath(source).stem)
    return f"E{_number(match[1] or match[2]):02d}" if match else ""


def _number(text: str) -> int:
    if text.isdecimal():
        return int(text)
    total = digits = 0
    for character in text:
        if character in UNITS:
            total, digits = total + (digits or 1) * UNITS[character], 0
        else:
            digits = 10 * digits + DIGITS[character]
    return total + digits
