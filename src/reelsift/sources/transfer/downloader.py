"""Many downloads at a time, with a limit for each host, and no host holding up another."""

import shutil
from collections import defaultdict, deque
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from reelsift.addresses import VIDEO_ENDINGS, host_of, is_web, well_formed
from reelsift.config.sources import Download
from reelsift.errors import BadVideo
from reelsift.network.faults import PassingFault, patiently
from reelsift.network.web import Web
from reelsift.records import Video
from reelsift.sources.transfer import pages
from reelsift.sources.transfer.files import Mismatch, NotAFile, Transfer, can_verify, digest
from reelsift.sources.transfer.refusals import UNKNOWN_PAGE, TooLarge
from reelsift.sources.transfer.room import Room
from reelsift.sources.transfer.stores import open_stored
from reelsift.storage.files import fingerprint

# Videos of one host that failed in a row: from the first count on they get one try, from the second none.
HURRY_AFTER, GIVE_UP_AFTER = 8, 32


@dataclass
class _Host:
    waiting: deque[Video] = field(default_factory=deque)
    failed_in_a_row: int = 0
    last_fault: str = ""


class Downloader:
    def __init__(self, settings: Download, folder: Path, shelf: Path, room: Room, locations: dict[str, str]) -> None:
        """`shelf` may hold copies that were kept, and `locations` has the addresses that hold secrets."""
        self._settings, self._folder, self._shelf, self._room = settings, folder, shelf, room
        self._locations, self._web = locations, Web(settings.stall_seconds)

    def fetch(self, videos: list[Video]) -> list[Video]:
        """Each with its `copy`, size and checksum, or failed with the cause."""
        hosts: dict[str, _Host] = defaultdict(_Host)
        for video in videos:
            hosts[host_of(video.source)].waiting.append(video)
        lanes = [h for lane in range(self._settings.per_host) for h in hosts.values() if lane < len(h.waiting)]
        with ThreadPoolExecutor(self._settings.connections) as pool:
            try:
                fetched = {video.video_id: video for lane in pool.map(self._lane, lanes) for video in lane}
            finally:
                for host in hosts.values():
                    host.waiting.clear()
        return [fetched[video.video_id] for video in videos]

    def _lane(self, host: _Host) -> list[Video]:
        done: list[Video] = []
        while True:
            try:
                video = host.waiting.popleft()
            except IndexError:
                return done
            done.append(self._video(video, host))

    def _video(self, video: Video, host: _Host) -> Video:
        name = copy_name(video)
        try:
            return self._at_hand(video, name) or self._download(video, self._folder / name, host)
        except BadVideo as error:
            for leftover in self._folder.glob(f"{name}*"):
                (shutil.rmtree if leftover.is_dir() else Path.unlink)(leftover)
            self._room.give_back(name)
            return replace(
                video.failed(error), size_bytes=error.size if isinstance(error, TooLarge) else video.size_bytes
            )

    def _at_hand(self, video: Video, name: str) -> Video | None:
        for path in self._folder / name, self._shelf / name:
            if path.exists() and video.size_bytes in (0, size := path.stat().st_size):
                checksum = digest(path, video.checksum)
                if checksum == video.checksum or not can_verify(video.checksum):
                    if path.parent == self._folder:
                        self._room.claim(name, size)
                    return replace(video, copy=str(path), size_bytes=size, checksum=checksum)
        return None

    def _download(self, video: Video, target: Path, host: _Host) -> Video:
        if host.failed_in_a_row >= GIVE_UP_AFTER:
            raise BadVideo(f"unreachable: not tried, since its host kept failing ({host.last_fault})", retry=True)
        address = well_formed(self._locations.get(video.video_id, video.source))
        attempts = 1 if host.failed_in_a_row >= HURRY_AFTER else self._settings.attempts
        try:
            checksum = self._by_any_means(video, address, target, attempts)
        except Mismatch as fault:
            cause = "changed: it is not the file that was analysed" if video.copy else "not as listed"
            raise BadVideo(f"{cause}: {fault}", retry=True) from None
        except PassingFault as fault:
            host.failed_in_a_row += 1 if fault.can_wait else GIVE_UP_AFTER
            host.last_fault = str(fault)
            raise BadVideo(f"unreachable: {fault}", retry=True) from None
        host.failed_in_a_row = 0
        return replace(video, copy=str(target), size_bytes=target.stat().st_size, checksum=checksum)

    def _by_any_means(self, video: Video, address: str, target: Path, attempts: int) -> str:
        settings, claim = self._settings, partial(self._room.claim, target.name)
        if not (is_web(address) and pages.is_known_page(address)):
            opener = self._web.open if is_web(address) else partial(open_stored, timeout_s=settings.stall_seconds)
            try:
                return patiently(attempts)(Transfer(opener, address, video, target, settings, claim).run)
            except NotAFile:
                if not is_web(address):
                    raise BadVideo("not a video: it is text") from None
                if not pages.has_yt_dlp():
                    cause = "not a video: the server sent a page; video pages need pip install 'reelsift[pages]'"
                    raise BadVideo(cause, retry=True) from None
                if settings.pages != "any":
                    raise BadVideo(UNKNOWN_PAGE) from None
        patiently(attempts)(pages.download_page, address, target, settings, claim)
        checksum = digest(target, video.checksum)
        if can_verify(video.checksum) and checksum != video.checksum:
            raise Mismatch("it has another checksum")
        return checksum


def copy_name(video: Video) -> str:
    """Made of our own id and a known ending: nothing that a server chose becomes a path."""
    if video.copy:
        return Path(video.copy).name
    ending = next((e for e in VIDEO_ENDINGS if video.source.partition("?")[0].lower().endswith(e)), ".video")
    return f"{video.video_id}-{fingerprint(video.size_bytes, video.checksum)[:6]}{ending}"
