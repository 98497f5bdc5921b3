"""One process for each video, so that a decoder that hangs or crashes costs only that video."""

import multiprocessing
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from multiprocessing.queues import SimpleQueue
from typing import TypeVar

from reelsift.errors import BadVideo, ReelsiftError

Item = TypeVar("Item")

CRASHES = (signal.SIGSEGV, signal.SIGABRT, signal.SIGFPE, signal.SIGILL, signal.SIGBUS)

_stall_seconds = 0


def report_progress() -> None:
    """Winds up the alarm that ends a stalled worker. Its default action needs no Python code to be running."""
    if _stall_seconds:
        signal.alarm(_stall_seconds)


def run_isolated(
    work: Callable[[Item], None], items: Iterable[Item], workers: int, stall_seconds: int
) -> Iterator[tuple[Item, BadVideo]]:
    """Calls `work` on every item, and yields the items whose process died, with the cause."""
    waiting, forking = deque(items), multiprocessing.get_context("fork")
    faults: SimpleQueue[str] = forking.SimpleQueue()  # Of the surroundings, which stop the whole job.
    running: dict[int, tuple[BaseProcess, Item]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < workers:
                item = waiting.popleft()
                process: BaseProcess = forking.Process(target=_work_watched, args=(work, item, stall_seconds, faults))
                process.start()
                running[process.sentinel] = process, item
            ended = wait(list(running))
            for sentinel in [sentinel for sentinel in running if sentinel in ended]:
                process, item = running.pop(sentinel)
                process.join()
                if not faults.empty():
                    raise ReelsiftError(faults.get())
                if process.exitcode:
                    yield item, _cause(process.exitcode, stall_seconds)
    finally:
        for process, _ in running.values():
            process.kill()


def _work_watched(work: Callable[[Item], None], item: Item, stall_seconds: int, faults: "SimpleQueue[str]") -> None:
    global _stall_seconds
    _stall_seconds = stall_seconds
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    report_progress()
    try:
        work(item)
    except (OSError, ReelsiftError) as error:
        faults.put(str(error))


def _cause(exit_code: int, stall_seconds: int) -> BadVideo:
    if exit_code == -signal.SIGALRM:
        return BadVideo(f"timed out: the decoder made no progress for {stall_seconds} s", retry=True)
    if -exit_code in CRASHES:
        return BadVideo(f"crashed the decoder ({signal.Signals(-exit_code).name})")
    if exit_code < 0:
        return BadVideo(
            f"the decoder was killed ({signal.Signals(-exit_code).name}), perhaps out of memory", retry=True
        )
    return BadVideo("internal error: the traceback is in the split log", retry=True)
