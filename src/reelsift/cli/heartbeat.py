"""Tells a download that waits for room whether any job is left that could free some."""

import threading
import time
from contextlib import suppress
from typing import Any

from reelsift.storage.layout import Layout

EVERY_S = 5


def start_heartbeat(workflow: Any, layout: Layout) -> None:
    def beat() -> None:
        while True:
            time.sleep(EVERY_S)
            # Jobs in a cluster's queue count as running.
            running = list(workflow.scheduler.running) if workflow.scheduler else []
            if any(not job.resources.get("downloaders") for job in running):
                with suppress(OSError):
                    layout.heartbeat.touch()

    threading.Thread(target=beat, daemon=True).start()
