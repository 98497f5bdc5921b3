"""Jump cuts with exact labels: half a second to five seconds are dropped from real takes in which something moves."""

import json
from collections.abc import Iterator
from pathlib import Path

import av
import cv2
import numpy as np

from training.footage import labels_in

SIDE_S = 1.2  # Kept on each side of the jump.
DROPPED_S = (0.5, 5)
LONGER_SIDE = 640
JUMPS_PER_TAKE = 3
MOVED_LEVELS, MOVED_SHARE = 20, 0.01  # Something moves if this share of the pixels changes by this much in the jump.

Takes = dict[Path, list[tuple[int, int]]]  # For each video, half-open spans of frames without a transition.


def wild_takes(wild: Path) -> Takes:
    """The spans of real footage, with or without a banner, that hold no known cut."""
    return {
        wild / name: [
            (span["start"], span["end"])
            for span in label["spans"]
            if span["is"] in ("good", "overlaid") and not any(span["start"] < c < span["end"] for c in label["cuts"])
        ]
        for name, label in json.loads((wild / "selection.json").read_text()).items()
    }


def make_jump_cuts(takes: Takes, out: Path) -> dict[Path, dict]:
    """Short videos with one jump each, and their labels. They are made once and kept."""
    index = out / "transitions.json"
    if not index.exists():
        out.mkdir(parents=True, exist_ok=True)
        rng, labels = np.random.default_rng(0), {}
        for path, spans in takes.items():
            for name, frames, fps in _jumps(path, spans, rng):
                _encode(frames, fps, out / name)
                cut = {"kind": "cut", "first": len(frames) // 2, "last": len(frames) // 2}
                labels[name] = {"fps": fps, "frames": len(frames), "transitions": [cut]}
        index.write_text(json.dumps(labels))
    return labels_in(out)


def _jumps(path: Path, spans: list[tuple[int, int]], rng: np.random.Generator) -> Iterator[tuple[str, list, int]]:
    if not spans:
        return
    with av.open(path) as container:
        stream = container.streams.video[0]
        stream.codec_context.thread_count = 1
        fps, scale = round(float(stream.guessed_rate)), min(1, LONGER_SIDE / max(stream.width, stream.height))
        size = [round(length * scale / 2) * 2 for length in (stream.width, stream.height)]
        frames = [frame.reformat(*size, "yuv420p", threads=1) for frame in container.decode(stream)]
    side = round(SIDE_S * fps)
    for start, end in spans:
        room = end - start - 2 * side
        # A take that is barely long enough would give the same jump several times.
        for _ in range(min(JUMPS_PER_TAKE, int(room / fps + 0.5))):
            dropped = round(rng.uniform(DROPPED_S[0] * fps, min(DROPPED_S[1] * fps, room)))
            leaves = start + side + int(rng.integers(room - dropped + 1))
            before, after = frames[leaves - side : leaves], frames[leaves + dropped :][:side]
            change = cv2.absdiff(*(frame.to_ndarray(format="gray") for frame in (before[-1], after[0])))
            if (change > MOVED_LEVELS).mean() >= MOVED_SHARE:
                yield f"{path.stem}-{leaves}+{dropped}.mp4", before + after, fps


def _encode(frames: list[av.VideoFrame], fps: int, path: Path) -> None:
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", fps, {"preset": "veryfast", "crf": "23"})
        stream.width, stream.height, stream.codec_context.thread_count = frames[0].width, frames[0].height, 1
        for frame in frames:
            # A copy has no timestamp or picture type of the source's to steer the encoder.
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame.to_ndarray(), "yuv420p")))
        container.mux(stream.encode())
