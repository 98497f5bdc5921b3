"""Telling footage by its content, from a few blocks of its file."""

import hashlib
import os

from reelsift.errors import BadVideo
from reelsift.records import Video

DIGEST_PREFIX = "blocks:"
BLOCKS = 5
BLOCK_BYTES = 4096


def content_digest(path: str, size_bytes: int, blocks: int = BLOCKS) -> str:
    """Covers the size and blocks spread from the first byte to the last. Other footage differs in all of them."""
    digest = hashlib.sha256(b"%d" % size_bytes)
    last_offset = max(0, size_bytes - BLOCK_BYTES)
    file = os.open(path, os.O_RDONLY)
    try:
        for block in range(blocks):
            digest.update(os.pread(file, BLOCK_BYTES, last_offset * block // (blocks - 1)))
    finally:
        os.close(file)
    return DIGEST_PREFIX + digest.hexdigest()[:24]


def unchanged(video: Video) -> Video:
    """Raises BadVideo unless a local video's file still holds the footage that its id stands for."""
    if video.copy:  # A download is checked as it arrives.
        return video
    try:
        size = os.stat(video.path).st_size  # noqa: PTH116
        has_digest = video.checksum.startswith(DIGEST_PREFIX)
        is_same = size == video.size_bytes and (not has_digest or content_digest(video.path, size) == video.checksum)
    except OSError as error:
        raise BadVideo(f"unreadable: {error.strerror}", retry=True) from None
    if not is_same:
        raise BadVideo("changed: the source is not the file that was listed; run again to analyse it", retry=True)
    return video
