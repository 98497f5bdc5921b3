"""What all our HTTP clients share: which faults pass, how long to wait for them, and who we say we are."""

import ipaddress
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from importlib import metadata

import httpx
import tenacity

LONGEST_WAIT_S = 120


class PassingFault(Exception):
    def __init__(self, message: str, wait_s: float = 0, server_is_down: bool = False) -> None:
        super().__init__(message)
        self.wait_s, self.server_is_down = wait_s, server_is_down

    @property
    def can_wait(self) -> bool:
        return self.wait_s <= LONGEST_WAIT_S


def patiently(attempts: int) -> tenacity.Retrying:
    """Calls a function again after a PassingFault, with back-off, and no sooner than the server asked for."""
    backoff = tenacity.wait_exponential_jitter(max=LONGEST_WAIT_S / 2)

    def asked_for(state: tenacity.RetryCallState) -> float:
        return getattr(state.outcome and state.outcome.exception(), "wait_s", 0)

    return tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(PassingFault),
        stop=lambda state: state.attempt_number >= attempts or asked_for(state) > LONGEST_WAIT_S,
        wait=lambda state: max(asked_for(state), backoff(state)),
        reraise=True,
    )


def raise_if_passing(response: httpx.Response, message: str) -> None:
    if response.status_code in (408, 429) or response.status_code >= 500:
        raise PassingFault(message, _retry_after(response.headers.get("retry-after", "")))


def fault_of(error: httpx.RequestError, message: str) -> PassingFault:
    is_down = isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError)
    return PassingFault(message, server_is_down=is_down)


def _retry_after(header: str) -> float:
    """Seconds, or a date."""
    with suppress(ValueError):
        return float(header) if header.isdecimal() else parsedate_to_datetime(header).timestamp() - time.time()
    return 0


def user_agent() -> str:
    return f"reelsift/{metadata.version('reelsift')} (curates video for research data sets)"


def is_loopback(url: str) -> bool:
    host = httpx.URL(url).host
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
