"""Bringing weights from where they are published, and checking that they are what was asked for."""

import hashlib
import json
from functools import partial
from pathlib import Path

import httpx

from reelsift.config.section import suggest
from reelsift.errors import ReelsiftError
from reelsift.network import PassingFault, fault_of, is_loopback, patiently, raise_if_passing, user_agent
from reelsift.storage.files import atomic

ATTEMPTS = 3
LARGEST_DOWNLOAD = 64 * 2**20


def model_folder(model: str, holds: str = "") -> Path:
    """A local path as it is; a Hugging Face id from the cache, into which it is downloaded if need be."""
    folder = Path(model) if model.startswith("/") else _snapshot(model)
    if not folder.exists():
        raise ReelsiftError(f"the model {model} does not exist")
    if not (folder / holds).exists():
        kind = "an open_clip" if holds.startswith("open_clip") else "a transformers"
        raise ReelsiftError(f"{model} is not {kind} model: it has no {holds}")
    return folder


def _snapshot(model: str) -> Path:
    from huggingface_hub import snapshot_download

    name, _, revision = model.partition("@")
    snapshot = partial(snapshot_download, name, revision=revision or None)
    try:
        # Most repositories hold their weights twice, and the pickled copy is the one to do without.
        others = ["*.onnx*", "*.msgpack", "*.h5", "*.pt"]
        folder = Path(snapshot(ignore_patterns=["*.bin", *others]))
        return folder if any(folder.glob("*.safetensors")) else Path(snapshot(ignore_patterns=others))
    except Exception as error:  # The hub's client raises its own, its HTTP library's and the system's.
        raise ReelsiftError(
            f"cannot fetch {model} from Hugging Face ({' '.join(str(error).split())[:300]}); "
            "check its name, or name a local folder that holds it"
        ) from None


def checked_file(name: str, sha256: str, store: Path) -> Path:
    """A local file as it is; a URL from `store`, into which it is downloaded if need be."""
    is_remote = name.startswith(("http://", "https://"))
    path = store / sha256 if is_remote else Path(name)
    try:
        content = download(name) if is_remote and not path.exists() else path.read_bytes()
    except (OSError, PassingFault, ReelsiftError) as error:
        raise ReelsiftError(f"cannot fetch {name} ({error}); download it by hand and name the local file") from None
    if (found := hashlib.sha256(content).hexdigest()) != sha256:
        raise ReelsiftError(f"{name} has the SHA-256 {found}, not {sha256}; it is damaged, or another file")
    if not path.exists():
        with atomic(path) as draft:
            draft.write_bytes(content)
    return path


def download(url: str) -> bytes:
    """For small files."""

    def once() -> bytes:
        headers, content = {"User-Agent": user_agent()}, bytearray()
        try:
            with httpx.stream(
                "GET", url, headers=headers, follow_redirects=True, timeout=60, trust_env=not is_loopback(url)
            ) as response:
                raise_if_passing(response, f"HTTP {response.status_code}")
                if not response.is_success:
                    raise ReelsiftError(f"HTTP {response.status_code}")
                for chunk in response.iter_bytes():
                    content += chunk
                    if len(content) > LARGEST_DOWNLOAD:
                        raise ReelsiftError(f"it is above the limit of {LARGEST_DOWNLOAD >> 20} MiB")
        except httpx.RequestError as error:
            raise fault_of(error, f"{type(error).__name__}: {error}") from None
        return bytes(content)

    return patiently(ATTEMPTS)(once)


def label_number(folder: str, label: str) -> int:
    """A classifier's class, by its name or its number."""
    names = json.loads(Path(folder, "config.json").read_bytes()).get("id2label") or {"0": "LABEL_0", "1": "LABEL_1"}
    numbers = {number: number for number in names} | {str(name).lower(): number for number, name in names.items()}
    if label.lower() not in numbers:
        raise ReelsiftError(f"{folder} has no label '{label}'; {suggest(label, [*map(str, names.values())])[:300]}")
    return int(numbers[label.lower()])
