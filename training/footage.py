"""Real shots and photographs to edit with: a labelled folder, and what some Debian and PyPI packages carry."""

import gzip
import json
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import av
import cv2
import numpy as np

from reelsift.sources.demo import demo_videos

CACHE = Path.home() / ".cache" / "reelsift-benchmarks"
PACKAGED_LABELS = Path(__file__).with_name("packaged_transitions.json")
DEBIAN_PACKAGES = [
    "opencv-doc", "python3-imageio", "python-kivy-examples", "forensics-samples-files", "mate-backgrounds",
    "lomiri-wallpapers-16.04",
]  # fmt: skip
PHOTO_FOLDERS = ("examples/data", "examples/text", "pictures/images", "pic1", "pic2", "nature", "backgrounds")
# No frame of these is trained on.
HELD_OUT = {"sintel_trailer.mp4", "bbb_trailer_short.webm", "bikes.mp4", "Megamind.avi", "cup.mp4", "mdn_flower.mp4"}
SHOT_PIXELS = 400 * 225


@dataclass(frozen=True)
class Labelled:
    path: Path
    label: dict

    @property
    def shots(self) -> list[tuple[int, int]]:
        """Spans that keep well clear of every labelled transition."""
        margins = [(t, 0 if t["kind"] == "cut" else 12) for t in self.label["transitions"]]
        starts = [0] + [t["last"] + margin for t, margin in margins]
        ends = [t["first"] - margin for t, margin in margins] + [self.label["frames"]]
        return [(start, end) for start, end in zip(starts, ends, strict=True) if end - start >= 24]


def labels_in(folder: Path) -> dict[Path, dict]:
    """The videos that `folder`/transitions.json names, with their labels."""
    return {folder / name: label for name, label in json.loads((folder / "transitions.json").read_text()).items()}


def labelled_videos(folder: Path) -> list[Labelled]:
    """The videos that `folder`/transitions.json names, then the packaged ones."""
    groups = (folder, folder / "transitions.json"), (_packaged() / "videos", PACKAGED_LABELS)
    return [
        Labelled(where / name, label)
        for where, labels in groups
        for name, label in json.loads(labels.read_text()).items()
    ]


def photos(held_out: bool) -> list[np.ndarray]:
    paths = sorted((_packaged() / "photos").iterdir())
    return [cv2.imread(str(path)) for index, path in enumerate(paths) if (index % 6 == 0) == held_out]


def real_shots(folder: Path, held_out: bool) -> list[list[np.ndarray]]:
    """For each video, its shots as arrays of BGR frames without black bars."""
    videos = [video for video in labelled_videos(folder) if (video.path.name in HELD_OUT) == held_out]
    return [shots for video in videos if (shots := [_frames(video)[start:end] for start, end in video.shots])]


def _frames(video: Labelled) -> np.ndarray:
    cached = CACHE / "frames" / f"{video.path.name}.npy"
    if not cached.exists():
        with av.open(video.path) as container:
            size = _fitted(container.streams.video[0].width, container.streams.video[0].height, SHOT_PIXELS)
            frames = np.stack(
                [
                    frame.to_ndarray(width=size[0], height=size[1], format="bgr24", interpolation="AREA", threads=1)
                    for packet in container.demux(video=0)
                    for frame in packet.decode()
                ]
            )
        x, y, width, height = cv2.boundingRect((np.median(frames[::20].max(axis=3), axis=0) > 8).astype(np.uint8))
        cached.parent.mkdir(parents=True, exist_ok=True)
        np.save(cached, frames[:, y + 1 : y + height - 1, x + 1 : x + width - 1] if height > 100 else frames)
    return np.load(cached, mmap_mode="r")


def _fitted(width: int, height: int, pixels: int) -> tuple[int, int]:
    scale = min(1, (pixels / (width * height)) ** 0.5)
    return round(width * scale), round(height * scale)


def _packaged() -> Path:
    target = CACHE / "packaged"
    if target.exists():
        return target
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        subprocess.run(["apt-get", "download", "-qq", *DEBIAN_PACKAGES], cwd=work, check=True)
        for package in work.glob("*.deb"):
            subprocess.run(["dpkg", "-x", package, work / "files"], check=True)
        for kind in ("videos", "photos"):
            (work / "out" / kind).mkdir(parents=True)
        wanted = json.loads(PACKAGED_LABELS.read_text())
        for path in [*sorted((work / "files").rglob("*")), *demo_videos()]:
            if (name := path.name.removesuffix(".gz")) in wanted:
                data = path.read_bytes()
                (work / "out/videos" / name).write_bytes(gzip.decompress(data) if path.suffix == ".gz" else data)
            elif _is_photo(path) and (photo := cv2.imread(str(path))) is not None and min(photo.shape[:2]) >= 240:
                size = _fitted(photo.shape[1], photo.shape[0], 4 * SHOT_PIXELS)
                cv2.imwrite(str(work / "out/photos" / path.name), cv2.resize(photo, size, interpolation=cv2.INTER_AREA))
        CACHE.mkdir(parents=True, exist_ok=True)
        shutil.move(work / "out", target)
    return target


def _is_photo(path: Path) -> bool:
    is_calibration_series = path.name.startswith(("left0", "left1", "right0", "right1"))
    return path.suffix.lower() == ".jpg" and str(path.parent).endswith(PHOTO_FOLDERS) and not is_calibration_series
