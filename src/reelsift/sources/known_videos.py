"""Which local footage has which id. An id follows the content, wherever its file is moved and whatever it is called."""

import os
import stat
import time
from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from reelsift.errors import ReelsiftError
from reelsift.sources.ids import footage_id
from reelsift.storage.files import as_json, atomic, read_json
from reelsift.video.identity import content_digest

TRIAL_FILES = 32
SLOW_FILE_S = 0.0005  # A network file system takes longer than this for a file, and gains from threads.
THREADS = 16


@dataclass(slots=True)
class KnownVideo:
    video_id: str
    path: str  # Where it was last seen.
    size_bytes: int
    mtime_ns: int
    digest: str  # Empty for a video of format 1 whose file has not been seen since.
    is_listed: bool = True  # Among the sources of the latest run.
    # Format 1 drew a video's split by its path and named its stored clips by its time, so its videos keep both.
    released_path: str = ""
    released_mtime_ns: int = 0


class KnownVideos:
    def __init__(self, videos: Iterable[KnownVideo] = (), mounts: Iterable[str] = ()) -> None:
        self.by_id = {video.video_id: video for video in videos}
        self._mounts = set(mounts)  # The mount points on which videos have been seen.
        self._listed_by_path = {video.path: video for video in self.by_id.values() if video.is_listed}
        self.claimed: dict[str, KnownVideo] = {}  # This run's videos, by path.
        self.unreachable: list[str] = []  # The paths among them that cannot be read now.
        self._taken: set[str] = set()

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            content = read_json(path)
        except ValueError:
            raise ReelsiftError(
                f"{path} is damaged; restore it, or delete it to have it made from the tables"
            ) from None
        return cls((KnownVideo(*row) for row in content["videos"]), content["mounts"])

    def save(self, path: Path) -> None:
        for video in self.by_id.values():
            video.is_listed = video.video_id in self._taken
        rows = [[getattr(video, name) for name in KnownVideo.__slots__] for video in self.by_id.values()]
        content = as_json({"mounts": sorted(self._mounts), "videos": rows})
        if not path.exists() or path.read_bytes() != content:
            with atomic(path) as draft:
                draft.write_bytes(content)

    def identify(self, paths: Iterable[str]) -> None:
        """Adds the files to `claimed`. A few blocks are read of each one whose path, size or time is new."""
        new: dict[str, os.stat_result] = {}
        one_path_by_device: dict[int, str] = {}
        for path in (path for path in paths if path not in self.claimed):
            try:
                status = os.stat(path)  # noqa: PTH116
            except OSError:
                self._keep_unreachable(path)
                continue
            one_path_by_device[status.st_dev] = path
            known = self._listed_by_path.get(path)
            if known and known.digest and (known.size_bytes, known.mtime_ns) == (status.st_size, status.st_mtime_ns):
                self._claim(known, path)
            elif stat.S_ISREG(status.st_mode):
                new[path] = status
        self._mounts.update(map(_mount_point, one_path_by_device.values()))
        if new:
            self._identify_by_content(new)

    def last_seen_at(self, path: str) -> str | None:
        """For a table's row whose file is not found: where its video lay in the latest run, if it was there."""
        if path in self._listed_by_path:
            return path
        folder, _, name = path.rpartition("/")
        known = self._listed_by_stem.get(name) or self._listed_by_stem.get(Path(name).stem)
        return known if known and known.startswith(f"{folder}/") and not os.path.exists(known) else None  # noqa: PTH110

    def last_seen_under(self, folder: str) -> list[str]:
        return [path for path in self._listed_by_path if path.startswith(f"{folder}/")]

    def absent_mounts(self) -> list[str]:
        """A disk that is not mounted looks like an empty folder, but its videos have not been deleted."""
        return [mount for mount in sorted(self._mounts) if not os.path.ismount(mount)]

    @cached_property
    def _listed_by_stem(self) -> dict[str, str]:
        return {Path(path).stem: path for path in self._listed_by_path}

    def _identify_by_content(self, new: dict[str, os.stat_result]) -> None:
        digests = _digests(new)
        # Of several copies, each keeps its own id: by its path if it has stayed, else by its name.
        for trait in (_whole_path, _file_name, _time_if_no_digest):
            unclaimed: defaultdict[object, list[KnownVideo]] = defaultdict(list)
            for known in (known for known in reversed(self.by_id.values()) if known.video_id not in self._taken):
                content = known.digest or known.size_bytes
                unclaimed[content, trait(known.path, known.mtime_ns, bool(known.digest))].append(known)
            for path in (path for path in digests if unclaimed and path not in self.claimed):
                size, mtime_ns = new[path].st_size, new[path].st_mtime_ns
                alike = unclaimed.get((digests[path], trait(path, mtime_ns, True)))
                if alike := alike or unclaimed.get((size, trait(path, mtime_ns, False))):
                    known = alike.pop()
                    known.digest, known.mtime_ns = digests[path], mtime_ns
                    self._claim(known, path)
        copies: defaultdict[str, int] = defaultdict(int)
        for path, status in new.items():
            if path not in digests:
                self._keep_unreachable(path)
            elif path not in self.claimed:
                video_id = first_id = footage_id(path, digests[path])
                while video_id in self.by_id:
                    copies[first_id] += 1
                    video_id = footage_id(path, digests[path], copy=copies[first_id])
                self.by_id[video_id] = KnownVideo(video_id, path, status.st_size, status.st_mtime_ns, digests[path])
                self._claim(self.by_id[video_id], path)

    def _keep_unreachable(self, path: str) -> None:
        known = self._listed_by_path.get(path)
        if known and known.video_id not in self._taken:
            self._claim(known, path)
            self.unreachable.append(path)

    def _claim(self, known: KnownVideo, path: str) -> None:
        known.path = path
        self.claimed[path] = known
        self._taken.add(known.video_id)


def _whole_path(path: str, mtime_ns: int, has_digest: bool) -> object:
    return path


def _file_name(path: str, mtime_ns: int, has_digest: bool) -> object:
    return path.rpartition("/")[2]


def _time_if_no_digest(path: str, mtime_ns: int, has_digest: bool) -> object:
    """A digest is enough to know a renamed file by. A size is not."""
    return None if has_digest else mtime_ns


def _digests(files: dict[str, os.stat_result]) -> dict[str, str]:
    """By path, for the files that can be read. Links to one file share one reading."""

    def digest_of(path: str) -> str | None:
        try:
            return content_digest(path, files[path].st_size)
        except OSError:
            return None

    inodes = {
        path: (status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns) for path, status in files.items()
    }
    distinct = list({inode: path for path, inode in inodes.items()}.values())
    started = time.monotonic()
    digests = list(map(digest_of, distinct[:TRIAL_FILES]))
    is_slow = time.monotonic() - started > TRIAL_FILES * SLOW_FILE_S
    with ThreadPoolExecutor(THREADS) as pool:
        digests += (pool.map if is_slow else map)(digest_of, distinct[TRIAL_FILES:])
    by_inode = {inodes[path]: digest for path, digest in zip(distinct, digests, strict=True)}
    return {path: digest for path, inode in inodes.items() if (digest := by_inode[inode])}


def _mount_point(path: str) -> str:
    return str(next(folder for folder in Path(path).resolve().parents if folder.is_mount()))
