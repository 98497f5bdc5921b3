"""Videos are decoded in worker processes, so that a decoder that hangs or crashes costs only its video."""

import multiprocessing
import signal
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import Connection, wait
from typing import Generic, TypeVar

from reelsift.errors import BadVideo, ReelsiftError

Item = TypeVar("Item")

CRASHES = (signal.SIGSEGV, signal.SIGABRT, signal.SIGFPE, signal.SIGILL, signal.SIGBUS)

_stall_seconds = 0


def report_progress() -> None:
    """Winds up the alarm that ends a stalled worker. Its default action needs no Python code to be running."""
    if _stall_seconds:
        signal.alarm(_stall_seconds)


def run_isolated(
    work: Callable[[Item], None], items: Sequence[Item], workers: int, stall_seconds: int
) -> Iterator[tuple[Item, BadVideo]]:
    """Calls `work` on every item, and yields the items whose process died, with the cause."""
    waiting = deque(items)
    busy: dict[object, _Worker[Item]] = {}

    def hire(item: Item) -> None:
        worker = _Worker(work, item, stall_seconds)
        busy[worker.pipe] = worker

    try:
        while waiting or busy:
            while waiting and len(busy) < workers:
                hire(waiting.popleft())
            for pipe in wait([worker.pipe for worker in busy.values()]):
                worker = busy[pipe]
                if worker.finished():
                    if waiting:
                        worker.give(waiting.popleft())
                    else:
                        busy.pop(pipe).end()
                elif -(exit_code := busy.pop(pipe).end(is_dying=True)) in CRASHES and worker.is_used:
                    hire(worker.item)  # An earlier video may have done the harm.
                else:
                    yield worker.item, _cause(exit_code, stall_seconds)
    finally:
        for worker in busy.values():
            worker.end()


class _Worker(Generic[Item]):
    def __init__(self, work: Callable[[Item], None], item: Item, stall_seconds: int) -> None:
        self.item, self.is_used = item, False
        self.pipe, theirs = multiprocessing.Pipe()
        self._process = multiprocessing.get_context("fork").Process(
            target=self._serve, args=(work, theirs, stall_seconds)
        )
        self._process.start()
        theirs.close()

    def give(self, item: Item) -> None:
        self.item, self.is_used = item, True
        self.pipe.send(item)

    def finished(self) -> bool:
        """False if the process died instead."""
        try:
            fault = self.pipe.recv()
        except (EOFError, ConnectionError):
            return False
        if fault:
            raise ReelsiftError(fault)
        return True

    def end(self, is_dying: bool = False) -> int:
        if not is_dying:
            self._process.kill()
        self._process.join()
        self.pipe.close()
        return self._process.exitcode or 0

    def _serve(self, work: Callable[[Item], None], pipe: Connection, stall_seconds: int) -> None:
        global _stall_seconds
        _stall_seconds = stall_seconds
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        self.pipe.close()
        while True:
            report_progress()
            try:
                work(self.item)
                pipe.send(None)
            except (OSError, ReelsiftError) as error:  # No fault of the video, so the whole job stops.
                pipe.send(str(error))
            signal.alarm(0)
            self.item = pipe.recv()


def _cause(exit_code: int, stall_seconds: int) -> BadVideo:
    if exit_code >= 0:
        return BadVideo("internal error: the traceback is in the job's log", retry=True)
    death = signal.Signals(-exit_code)
    if death == signal.SIGALRM:
        return BadVideo(f"timed out: the decoder made no progress for {stall_seconds} s", retry=True)
    if death in CRASHES:
        return BadVideo(f"crashed the decoder ({death.name})")
    return BadVideo(f"killed: the decoder got {death.name}, perhaps for lack of memory", retry=True)
