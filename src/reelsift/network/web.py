"""Files over HTTP."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import httpx

from reelsift.addresses import shown
from reelsift.errors import BadVideo, ReelsiftError
from reelsift.network.faults import PassingFault, fault_of, is_loopback, patiently, raise_if_passing, user_agent
from reelsift.network.stream import Stream

CONTENT_RANGE = re.compile(r"bytes (\d+)-\d+/(\d+)")
LARGEST_SMALL_FILE = 64 * 2**20
SMALL_FILE_ATTEMPTS = 3
SMALL_FILE_TIMEOUT_S = 60


def read_small_file(address: str) -> bytes:
    """Downloads a subtitle file or the like into memory. Raises PassingFault, or ReelsiftError for a lasting fault."""

    def read_once() -> bytes:
        content = bytearray()
        with Web(SMALL_FILE_TIMEOUT_S).open(address, 0, "") as stream:
            for chunk in stream.chunks:
                content += chunk
                if len(content) > LARGEST_SMALL_FILE:
                    raise ReelsiftError(f"it is above the limit of {LARGEST_SMALL_FILE >> 20} MiB")
        return bytes(content)

    try:
        return patiently(SMALL_FILE_ATTEMPTS)(read_once)
    except BadVideo as refusal:
        raise ReelsiftError(str(refusal)) from None


class Web:
    def __init__(self, timeout_s: float) -> None:
        self._timeout_s = timeout_s
        self._clients: dict[bool, httpx.Client] = {}

    def size(self, address: str) -> int | None:
        """For planning, so any fault only means that it is not known."""
        try:
            response = self._client(address).head(address)
            is_file = response.is_success and "html" not in response.headers.get("content-type", "")
            return int(response.headers["content-length"]) if is_file else None
        except (httpx.HTTPError, httpx.InvalidURL, KeyError, ValueError):
            return None

    @contextmanager
    def open(self, address: str, offset: int, version: str) -> Iterator[Stream]:
        headers = {"Range": f"bytes={offset}-", **({"If-Range": version} if version else {})} if offset else {}
        try:
            with self._client(address).stream("GET", address, headers=headers) as response:
                stream = _stream(response, address, offset, version)
                if stream:
                    yield stream
        except (httpx.InvalidURL, httpx.UnsupportedProtocol, UnicodeError):
            raise BadVideo(
                "unsupported: it is not a well-formed http or https URL, or redirects to one that is not"
            ) from None
        except httpx.TooManyRedirects:
            raise BadVideo("unreachable: it redirects without end") from None
        except httpx.RequestError as error:
            raise fault_of(error, _describe(error)) from None
        if not stream:
            with self.open(address, 0, "") as stream:
                yield stream

    def _client(self, address: str) -> httpx.Client:
        uses_proxy = not is_loopback(address)
        if uses_proxy not in self._clients:
            self._clients[uses_proxy] = httpx.Client(
                headers={"User-Agent": user_agent(), "Accept-Encoding": "identity"},
                timeout=self._timeout_s,
                follow_redirects=True,
                limits=httpx.Limits(max_connections=None),
                trust_env=uses_proxy,
            )
        return self._clients[uses_proxy]


def _stream(response: httpx.Response, address: str, offset: int, earlier_version: str) -> Stream | None:
    """None if the answer does not continue what we have."""
    status, headers = response.status_code, response.headers
    cause = f"HTTP {status} {httpx.codes.get_reason_phrase(status)}".strip()
    raise_if_passing(response, cause)
    if status == 416 and offset:
        return None
    if status in (401, 403, 407):
        # A password or a signature can be renewed without the video becoming another.
        raise BadVideo(f"refused: {cause}", retry=status == 407 or shown(address) != address)
    if status not in (200, 206):
        raise BadVideo(f"{'not found' if status in (404, 410) else 'refused'}: {cause}")
    tag = headers.get("etag", "")
    version = tag if tag and not tag.startswith("W/") else headers.get("last-modified", "")
    if status == 206:
        piece = CONTENT_RANGE.fullmatch(headers.get("content-range", ""))
        if piece and int(piece[1]) == offset and (not offset or version == earlier_version):
            return Stream(response.iter_bytes(), offset, int(piece[2]), version)
        if offset:
            return None
        raise PassingFault("the server sent a piece of the file that was not asked for")
    length = headers.get("content-length", "")
    is_plain = length.isdecimal() and headers.get("content-encoding", "identity") == "identity"
    return Stream(response.iter_bytes(), 0, int(length) if is_plain else None, version)


def _describe(error: httpx.RequestError) -> str:
    if isinstance(error, httpx.TimeoutException):
        return "timed out"
    return f"cannot connect ({error})" if isinstance(error, httpx.ConnectError) else "the connection broke"
