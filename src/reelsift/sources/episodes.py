"""The episode and the season that a name speaks of."""

import re

DIGITS = {character: value for value, character in enumerate("零一二三四五六七八九")} | {"〇": 0, "两": 2}  # noqa: RUF001
UNITS = {"十": 10, "百": 100, "千": 1000}
NUMBER = rf"(\d+|[{''.join(DIGITS | UNITS)}]+)"
EPISODE = re.compile(
    rf"(?:s\d{{1,2}}[ ._-]?e|(?<![a-z0-9])(?:episode|ep|e)[ ._-]?)(\d{{1,4}})(?![a-z\d])|第\s*{NUMBER}\s*[集话話回]",
    re.IGNORECASE,
)
SEASON = re.compile(rf"s(\d{{1,2}})[ ._-]?e\d|season[ ._-]?(\d{{1,2}})(?!\d)|第\s*{NUMBER}\s*季", re.IGNORECASE)


def episode_label(name: str) -> str | None:
    """`E12` for `S01E12`, `Episode 12` or `第十二集`."""
    return _label("E", EPISODE.search(name))


def season_label(name: str) -> str | None:
    """`S01` for `S01E12`, `Season 1` or `第一季`."""
    return _label("S", SEASON.search(name))


def _label(letter: str, match: re.Match[str] | None) -> str | None:
    return f"{letter}{_number(match[match.lastindex or 0]):02d}" if match else None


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
