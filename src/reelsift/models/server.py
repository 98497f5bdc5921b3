"""A job's own model server: on a free loopback port, and gone when the job is."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

import httpx
import psutil

from reelsift.errors import ReelsiftError

GLANCE_S = 5  # How long a server may take to say what it has.
KEY_HINT = "each job gives its server a key, so take any other out of review.server_command"


def authorisation(key: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {key}"} if key else {}


@contextmanager
def own_server(
    command: list[str],
    environment: Mapping[str, str | None],
    ready_path: str,
    startup_s: float,
    log: int | None = None,
    key: str = "",
) -> Iterator[str]:
    """Starts a server, and yields its URL once `ready_path` answers to `key`.

    `{port}` is filled in, in the command and the environment. In the environment, None unsets a variable.
    """
    if not shutil.which(command[0]):
        raise ReelsiftError(
            f"cannot start the review server: {command[0]} is not on PATH; install it or set review.url"
        )
    with socket.socket() as spare:
        spare.bind(("127.0.0.1", 0))
        port = spare.getsockname()[1]
    variables = {name: value for name, value in os.environ.items() if name not in environment}
    variables |= {name: value.replace("{port}", str(port)) for name, value in environment.items() if value is not None}
    words = [word.replace("{port}", str(port)) for word in command]
    # Leaving the block closes the pipe, and so does this process's death by any signal.
    with subprocess.Popen(
        [sys.executable, "-m", "reelsift.models.supervisor", *words],
        stdin=subprocess.PIPE,
        stdout=log,
        stderr=log,
        env=variables,
        process_group=0,
    ) as supervisor:
        url, deadline = f"http://127.0.0.1:{port}", time.monotonic() + startup_s
        while not (_listens(supervisor.pid, port) and _answers(url + ready_path, key)):
            if supervisor.poll() is not None:
                raise ReelsiftError(
                    f"{command[0]} ended with status {supervisor.returncode} as it started; see its log above"
                )
            if time.monotonic() > deadline:
                raise ReelsiftError(f"{command[0]} was not ready on {url} in {startup_s:g} s (review.startup_seconds)")
            time.sleep(0.1)
        yield url


def _listens(parent: int, port: int) -> bool:
    """Someone else on the node may have taken the port in the meantime, and must not be sent our frames."""
    with suppress(psutil.Error):
        for process in psutil.Process(parent).children(recursive=True):
            if any(c.status == psutil.CONN_LISTEN and c.laddr.port == port for c in process.net_connections("tcp")):
                return True
    return False


def _answers(url: str, key: str) -> bool:
    try:
        response = httpx.get(url, headers=authorisation(key), timeout=GLANCE_S, trust_env=False)
    except httpx.RequestError:
        return False
    if response.status_code in (401, 403):  # Waiting would not change that.
        raise ReelsiftError(f"the job's own server answered HTTP {response.status_code}; {KEY_HINT}")
    return response.is_success
