"""One file, resumed where it broke off, and checked."""

import hashlib
import re
import time
from collections.abc import Callable
from itertools import chain
from pathlib import Path

from reelsift.config.sources import Download
from reelsift.errors import BadVideo
from reelsift.network.faults import PassingFault
from reelsift.network.stream import Opener, Stream
from reelsift.records import Video
from reelsift.sources.transfer.refusals import TooLarge

Claim = Callable[[int], None]  # Returns once the budget has room for a file of this size.

SLOWEST_BYTES_PER_S = 1000
# No video container starts as markup, JSON or a playlist does.
TEXT = re.compile(rb"(\xef\xbb\xbf)?\s*(<[!?a-zA-Z]|\{\s*\"|\[\s*[{\"]|#EXTM3U|ffconcat)")


class NotAFile(Exception):
    """The server sent text, such as a page."""


class Transfer:
    def __init__(
        self, opener: Opener, address: str, video: Video, target: Path, settings: Download, claim: Claim
    ) -> None:
        self._open, self._address, self._video, self._target = opener, address, video, target
        self._settings, self._claim = settings, claim
        self._part, self._version = (target.with_name(f"{target.name}.{ending}") for ending in ("part", "version"))
        self._farthest = 0

    def run(self) -> str:
        """Returns the file's checksum. A break after new bytes have come costs no attempt."""
        while True:
            try:
                return self._once()
            except PassingFault as fault:
                if self._have() <= self._farthest or fault.wait_s:
                    raise
                self._farthest = self._have()

    def discard(self) -> None:
        for path in (self._part, self._version):
            path.unlink(missing_ok=True)

    def _have(self) -> int:
        return self._part.stat().st_size if self._part.exists() else 0

    def _once(self) -> str:
        video = self._video
        self._check_size(video.size_bytes)
        version = self._version.read_text() if self._version.exists() else ""
        # With neither, nothing would show that the two halves are of different files.
        offset = self._have() if version or can_verify(video.checksum) else 0
        with self._open(self._address, offset, version) as stream:
            self._write(stream)
        size = self._have()
        if stream.size is not None and size < stream.size:
            raise PassingFault("the connection broke")
        wanted = video.checksum if can_verify(video.checksum) else stream.checksum
        found = digest(self._part, wanted)
        if (video.size_bytes and size != video.size_bytes) or (can_verify(wanted) and found != wanted):
            self.discard()
            what = (
                f"{size:,} bytes, not {video.size_bytes:,}" if video.size_bytes not in (0, size) else "another checksum"
            )
            raise Mismatch(f"it has {what}")
        if not size:
            raise BadVideo("empty: the file has no bytes")
        self._part.rename(self._target)
        self.discard()
        return found

    def _write(self, stream: Stream) -> None:
        first = next(stream.chunks, b"")
        if not stream.start and TEXT.match(first):
            if self._video.size_bytes and not self._video.copy:  # A catalog vouches for the file.
                raise PassingFault("the server sent a page or an error in place of the file")
            raise NotAFile
        self._check_size(stream.size or 0)
        self._version.write_text(stream.version)
        with self._part.open("r+b" if stream.start else "wb") as file:
            size = mark = file.seek(stream.start)
            marked = time.monotonic()
            for chunk in chain([first], stream.chunks):
                size += len(chunk)
                if (waited := time.monotonic() - marked) > self._settings.stall_seconds:
                    if size - mark < SLOWEST_BYTES_PER_S * waited:
                        self._farthest = size
                        raise PassingFault("timed out: the transfer all but stopped")
                    mark, marked = size, time.monotonic()
                if size > (stream.size or 0):
                    self._check_size(size)
                file.write(chunk)

    def _check_size(self, size: int) -> None:
        if size > self._settings.largest_bytes:
            raise TooLarge(size, self._settings)
        self._claim(size)


class Mismatch(PassingFault):
    """What came is not what was listed."""


def can_verify(checksum: str) -> bool:
    return checksum.startswith(("md5:", "sha256:"))


def digest(path: Path, like: str) -> str:
    algorithm = like.partition(":")[0] if can_verify(like) else "sha256"
    with path.open("rb") as file:
        found = hashlib.file_digest(file, lambda: hashlib.new(algorithm, usedforsecurity=False))
    return f"{algorithm}:{found.hexdigest()}"
