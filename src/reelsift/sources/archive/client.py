"""Requests to the Archive, at a polite pace, and what its odd answers mean."""

import threading
import time
from typing import Any

import httpx

from reelsift.config.sources import Archive
from reelsift.errors import ReelsiftError
from reelsift.network.faults import PassingFault, fault_of, is_loopback, patiently, raise_if_passing, user_agent

PAGE_SIZES = (100, 10_000)
TIMEOUT_S = 120


class ArchiveClient:
    def __init__(self, settings: Archive, attempts: int) -> None:
        self._settings, self._attempts = settings, attempts
        self._http = httpx.Client(
            base_url=settings.url,
            headers={"User-Agent": user_agent()},
            timeout=TIMEOUT_S,
            follow_redirects=True,
            trust_env=not is_loopback(settings.url),
        )
        self._turn, self._next_request = threading.Lock(), 0.0

    def page(self, query: str, cursor: str | None) -> tuple[list[str], str | None]:
        """Identifiers, and the cursor of the next page."""
        # Sent with a cursor, `count` has been seen to bring the first page again.
        count = max(PAGE_SIZES[0], min(self._settings.limit or PAGE_SIZES[1], PAGE_SIZES[1]))
        parameters = {"q": query, "fields": "identifier", **({"cursor": cursor} if cursor else {"count": str(count)})}

        def once() -> tuple[list[str], str | None]:
            reply = self._get("/services/search/v1/scrape", parameters)
            if "error" in reply:
                raise ReelsiftError(f"the Archive refused the query {query}: {str(reply['error'])[:300]}")
            if reply.get("total") is None or not isinstance(reply.get("items"), list):
                raise PassingFault("it sent a page without a total, which only looks like the end")
            return [item["identifier"] for item in reply["items"] if "identifier" in item], reply.get("cursor")

        try:
            return patiently(self._attempts)(once)
        except PassingFault as fault:
            raise ReelsiftError(
                f"cannot search the Archive at {self._settings.url}: {fault}; the same command goes on from here"
            ) from None

    def item(self, identifier: str) -> dict[str, Any]:
        """Empty for an item that does not exist. Raises PassingFault."""

        def once() -> dict[str, Any]:
            reply = self._get(f"/metadata/{identifier}", {})
            if "error" in reply:
                raise PassingFault(f"the Archive said: {str(reply['error'])[:200]}")
            return reply

        return patiently(self._attempts)(once)

    def _get(self, path: str, parameters: dict[str, str]) -> dict[str, Any]:
        with self._turn:
            while (early := self._next_request - time.monotonic()) > 0:
                time.sleep(early)
            self._next_request = time.monotonic() + 1 / self._settings.requests_per_second
        try:
            response = self._http.get(path, params=parameters)
            raise_if_passing(response, f"HTTP {response.status_code}")
            reply = response.json()
        except httpx.RequestError as error:
            raise fault_of(error, type(error).__name__) from None
        except ValueError:
            raise PassingFault(f"its answer (HTTP {response.status_code}) is not JSON") from None
        except PassingFault as fault:
            if fault.can_wait:  # The wait is for every thread.
                self._next_request = max(self._next_request, time.monotonic() + fault.wait_s)
            raise
        reply = reply if isinstance(reply, dict) else {}
        return reply if response.is_success else {"error": f"HTTP {response.status_code}"} | reply
