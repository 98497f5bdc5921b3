"""Files in object stores."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from reelsift.addresses import without_secrets
from reelsift.errors import BadVideo
from reelsift.network.faults import PassingFault
from reelsift.network.stream import Stream
from reelsift.sources.stores import checksum_of, file_system

BLOCK = 2**24


@contextmanager
def open_stored(address: str, offset: int, version: str, timeout_s: float) -> Iterator[Stream]:
    store = file_system(address, timeout_s)
    with _translated():
        about = store.info(address)
    if about["type"] != "file":
        raise BadVideo("not a video: it is a folder")
    checksum = checksum_of(about)
    start = offset if checksum == version and offset <= about["size"] else 0
    yield Stream(_chunks(store, address, start), start, about["size"], checksum, checksum)


def _chunks(store: Any, address: str, start: int) -> Iterator[bytes]:
    with _translated(), store.open(address, "rb", cache_type="none") as file:
        file.seek(start)
        yield from iter(lambda: file.read(BLOCK), b"")


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise BadVideo("not found: the store has no such file") from None
    except PermissionError:
        raise BadVideo("refused: the store does not accept these credentials", retry=True) from None
    except Exception as error:  # Each store's client raises its own.
        raise PassingFault(f"{type(error).__name__}: {without_secrets(str(error))[:200]}") from None
