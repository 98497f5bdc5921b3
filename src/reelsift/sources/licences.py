"""Licences as sources state them. None stated means unknown, never free."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from reelsift.config.sources import LicenceStatus

FREEST_FIRST: list[LicenceStatus] = ["public domain", "open", "unknown", "restricted"]
CREATIVE_COMMONS = r"(?:https?://)?(?:www\.)?creativecommons\.org/"
ZERO = re.compile(rf"{CREATIVE_COMMONS}publicdomain/zero/.*|cc[ -]?(?:0|zero)(?:[ -]1\.0)?(?: universal)?")
PUBLIC_DOMAIN = re.compile(
    rf"{CREATIVE_COMMONS}(?:licenses/)?publicdomain(?:/.*)?|public[ _-]domain(?: mark)?(?: 1\.0)?|pdm?"
)
TERMS = r"((?:by|nc|nd|sa)(?:[ -](?:nc|nd|sa))*)"
WITH_TERMS = re.compile(rf"{CREATIVE_COMMONS}licenses/{TERMS}(?:/(\d\.\d))?(?:/.*)?|cc[ -]{TERMS}(?:[ -](\d\.\d))?")
RESERVED = re.compile(r"all rights reserved|non-?commercial|copyright|©|standard youtube licen[cs]e")


class Licence(NamedTuple):
    name: str
    url: str | None
    status: LicenceStatus


UNKNOWN = Licence("unknown", None, "unknown")


@lru_cache(4096)
def read_licence(stated: str) -> Licence:
    text = stated.strip().lower()
    url = stated.strip() if text.startswith(("http://", "https://")) else None
    if ZERO.fullmatch(text):
        return Licence("CC0 1.0", url, "public domain")
    if PUBLIC_DOMAIN.fullmatch(text):
        return Licence("public domain", url, "public domain")
    if match := WITH_TERMS.fullmatch(text):
        terms, version = re.split("[ -]", match[1] or match[3]), match[2] or match[4] or ""
        name = f"CC {'-'.join(terms).upper()} {version}".strip()
        return Licence(name, url, "restricted" if {"nc", "nd"} & set(terms) else "open")
    return Licence(stated.strip(), url, "restricted" if RESERVED.search(text) else "unknown")


def least_free(stated: Iterable[str]) -> Licence:
    """Where the rows of one video disagree."""
    return max(map(read_licence, stated), key=lambda licence: FREEST_FIRST.index(licence.status), default=UNKNOWN)
