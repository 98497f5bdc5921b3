"""Files, folders and globs in object stores."""

import base64
import glob
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any

from reelsift.addresses import STORES, scheme_of, without_secrets
from reelsift.errors import ReelsiftError
from reelsift.sources.local import SIDECAR_ENDINGS
from reelsift.sources.rows import Row

PATIENCE = {
    "s3": lambda seconds: {"config_kwargs": {"connect_timeout": seconds, "read_timeout": seconds}},
    "gs": lambda seconds: {"requests_timeout": seconds},
}


def check_installed(scheme: str) -> None:
    if not find_spec(STORES[scheme]):
        raise ReelsiftError(f"{scheme}:// sources need {STORES[scheme]}: pip install 'reelsift[{scheme}]'")


def file_system(address: str, timeout_s: float) -> Any:
    import fsspec

    scheme = scheme_of(address)
    check_installed(scheme)
    return fsspec.filesystem(scheme, **(PATIENCE[scheme](timeout_s) if scheme in PATIENCE else {}))


def stored_files(source: str, timeout_s: float) -> tuple[list[Row], int]:
    """The videos, and how many other files were passed over. A file named outright is always probed."""
    store, scheme = file_system(source, timeout_s), scheme_of(source)
    try:
        if store.isfile(source):
            return [_row(source, store.info(source))], 0
        found = store.glob(source, detail=True) if glob.has_magic(source) else store.find(source, detail=True)
    except Exception as error:  # Each store's client raises its own.
        raise ReelsiftError(f"cannot list {source}: {type(error).__name__}: {without_secrets(str(error))}") from None
    files = {name: about for name, about in sorted(found.items()) if about["type"] == "file" and name[-1] != "/"}
    videos = list(_videos(scheme, files))
    if not videos:
        raise ReelsiftError(f"the source {source} does not exist or holds no video")
    return videos, len(files) - len(videos)


def _videos(scheme: str, files: dict[str, dict[str, Any]]) -> Iterator[Row]:
    for name, about in files.items():
        if not name.lower().endswith(SIDECAR_ENDINGS) and not name.rpartition("/")[2].startswith("."):
            yield _row(f"{scheme}://{name}", about)


def _row(address: str, about: dict[str, Any]) -> Row:
    return {"address": address, "size_bytes": about["size"], "checksum": checksum_of(about)}


def checksum_of(about: dict[str, Any]) -> str:
    if about.get("md5Hash"):
        return f"md5:{base64.b64decode(about['md5Hash']).hex()}"
    if about.get("lfs"):
        return f"sha256:{about['lfs']['sha256']}"
    # An ETag is an MD5 only for a file that was uploaded in one piece and not encrypted with the owner's key.
    return f"version:{about.get('ETag') or about.get('generation') or about.get('blob_id')}".replace('"', "")
