"""A video's id: a name for people to read, then twelve digits that tell it from all others."""

import hashlib
import re
from urllib.parse import unquote

from reelsift.addresses import identity, shown
from reelsift.video.identity import DIGEST_PREFIX

DIGITS = 12
NOT_IN_AN_ID = re.compile(r"[^A-Za-z0-9]+")
WATCHED = re.compile(r"[?&]v=([^&]+)")


def footage_id(path: str, digest: str, copy: int = 0) -> str:
    """Of a local file, by its content. `copy` tells apart equal files that also have the same name."""
    name = f"{_name(path)}-copy{copy}" if copy else _name(path)
    return f"{name}-{digest.removeprefix(DIGEST_PREFIX)[:DIGITS]}"


def address_id(address: str) -> str:
    """Of a remote video, and of a local one whose content cannot be read. Format 1 had it for every video."""
    name = address
    if address[0] != "/":
        name = shown(address)
        address = address if name == address else identity(address)
        name = watched[1] if "?" in name and (watched := WATCHED.search(name)) else unquote(name.partition("?")[0])
    return f"{_name(name)}-{hashlib.sha256(address.encode(errors='backslashreplace')).hexdigest()[:DIGITS]}"


def digits_of(video_id: str) -> str:
    """The part that copies of one file share."""
    return video_id[-DIGITS:]


def _name(path: str) -> str:
    return NOT_IN_AN_ID.sub("-", path.rpartition("/")[2].rsplit(".", 1)[0])[:32].strip("-") or "video"
