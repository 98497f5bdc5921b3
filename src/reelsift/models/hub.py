"""Bringing weights from where they are published, and checking that they are what was asked for."""

import hashlib
import json
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Protocol

from reelsift.config.section import suggest
from reelsift.errors import ReelsiftError
from reelsift.storage.files import atomic, fingerprint


class Fetchable(Protocol):
    """A model that a job expects on the shared file system."""

    @property
    def key(self) -> str:
        """Names the job that fetches it."""

    def fetch(self, store: Path) -> str:
        """Downloads it if need be, and returns its path. `store` takes files that have no cache of their own."""


@dataclass(frozen=True)
class ModelFiles:
    """A model's weights, named by a Hugging Face id, a URL or a local path."""

    name: str
    holds: str = "config.json"  # A file that a folder of the right kind has.
    label: str = ""  # A class that it must know.
    sha256: str = ""  # Given for a single file.

    @property
    def key(self) -> str:
        return fingerprint(vars(self))

    def fetch(self, store: Path) -> str:
        if self.sha256:
            return str(checked_file(self.name, self.sha256, store))
        folder = str(model_folder(self.name, self.holds))
        if self.label:
            label_number(folder, self.label)
        return folder

    def identity(self, path: str) -> str:
        """Its name with its revision or hash, for the record."""
        return f"{self.name.partition('@')[0]}@{self.sha256 or Path(path).name}"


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
    """Returns a local file as it is. A URL is downloaded into `store`, unless a whole copy is there."""
    from reelsift.network.faults import PassingFault
    from reelsift.network.web import read_small_file

    is_remote = name.startswith(("http://", "https://"))
    path = store / sha256 if is_remote else Path(name)
    if path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == sha256:
        return path
    try:
        content = read_small_file(name) if is_remote else path.read_bytes()
    except (OSError, PassingFault, ReelsiftError) as error:
        raise ReelsiftError(f"cannot fetch {name} ({error}); download it by hand and name the local file") from None
    if (found := hashlib.sha256(content).hexdigest()) != sha256:
        raise ReelsiftError(f"{name} has the SHA-256 {found}, not {sha256}; it is damaged, or another file")
    with atomic(path) as draft:
        draft.write_bytes(content)
    return path


def label_number(folder: str, label: str) -> int:
    """A classifier's class, by its name or its number."""
    names = json.loads(Path(folder, "config.json").read_bytes()).get("id2label") or {"0": "LABEL_0", "1": "LABEL_1"}
    numbers = {number: number for number in names} | {str(name).lower(): number for number, name in names.items()}
    if label.lower() not in numbers:
        raise ReelsiftError(f"{folder} has no label '{label}'; {suggest(label, [*map(str, names.values())])[:300]}")
    return int(numbers[label.lower()])
