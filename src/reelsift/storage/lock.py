"""One run at a time in a results folder, wherever it is started from."""

import os
import socket

from filelock import BaseFileLock, FileLock, Timeout

from reelsift.errors import ReelsiftError
from reelsift.storage.layout import Layout


def lock_results(layout: Layout) -> BaseFileLock:
    """The kernel holds the lock, and lets go of it when its owner ends in any way."""
    owner, lock = layout.work / "lock.owner", FileLock(layout.work / "lock", thread_local=False)
    try:
        layout.work.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=0.5)  # Long enough to outlast a glance by `is_locked`.
        owner.write_text(f"process {os.getpid()} on {socket.gethostname()}")
    except Timeout:
        holder = owner.read_text() if owner.exists() else "a process that is just starting"
        raise ReelsiftError(
            f"{layout.out.resolve()} is in use by another run ({holder}); wait for it or choose another folder. "
            f"If that process is gone, delete {lock.lock_file}"
        ) from None
    except OSError as error:
        raise ReelsiftError(f"cannot write to {layout.out.resolve()}: {error.strerror}") from None
    return lock


def is_locked(layout: Layout) -> bool:
    try:
        with FileLock(layout.work / "lock", timeout=0):
            return False
    except Timeout:
        return True
