"""The budget: downloads wait until the jobs that read earlier sources have freed the disk."""

import shutil
import threading
import time
from contextlib import suppress
from itertools import islice
from pathlib import Path

from reelsift.config.sources import Download
from reelsift.errors import BadVideo, ReelsiftError
from reelsift.storage.layout import Layout

SHARE_OF_FREE_DISK = 0.8
GIVE_UP_S = 60  # Without a sign that any other job is running.
POLL_S = 1


class Room:
    """For the one download job that is running."""

    def __init__(self, layout: Layout, folder: Path, settings: Download) -> None:
        self._layout, self._folder, self._is_unlimited = layout, folder, settings.keep
        self._claims: dict[str, int] = {}
        self._lock = threading.Lock()
        self._measure()
        at_hand = self._waiting + self._kept + size_of(folder)
        self._budget = min(settings.budget_gb * 1e9, at_hand + SHARE_OF_FREE_DISK * shutil.disk_usage(folder).free)

    def claim(self, name: str, size: int) -> None:
        if self._is_unlimited or size <= self._claims.get(name, 0):
            return
        with self._lock:
            own = sum(self._claims.values()) - self._claims.get(name, 0) + size
            if own > self._budget:
                if size > self._budget:
                    raise ReelsiftError(f"the disk has no room for a source of {size / 1e9:.3g} GB")
                raise BadVideo("postponed: the other sources of its job fill download.budget_gb", retry=True)
            started = time.time()
            while own + self._waiting + self._kept > self._budget:
                self._make_room(started)
            self._claims[name] = size

    def give_back(self, name: str) -> None:
        self._claims.pop(name, None)

    def _make_room(self, since: float) -> None:
        before = self._waiting + self._kept
        self._measure()
        if self._waiting + self._kept < before:
            return
        if not self._waiting:  # What was kept for the export can be fetched again.
            for path in islice(self._layout.kept.glob("*"), 1):
                path.unlink(missing_ok=True)
        elif time.time() - max(since, _modified(self._layout.heartbeat)) > GIVE_UP_S:
            raise ReelsiftError(
                "earlier sources fill download.budget_gb, and no job is running that would free them; "
                "mend the jobs that failed, or raise the budget"
            )
        else:
            time.sleep(POLL_S)

    def _measure(self) -> None:
        self._waiting = sum(map(size_of, set(self._layout.downloads.glob("*")) - {self._folder, self._layout.kept}))
        self._kept = size_of(self._layout.kept)


def size_of(folder: Path) -> int:
    size = 0
    with suppress(FileNotFoundError):  # Another job is deleting it.
        for path in folder.rglob("*"):
            size += path.stat().st_size if path.is_file() else 0
    return size


def _modified(path: Path) -> float:
    return path.stat().st_mtime if path.exists() else 0
