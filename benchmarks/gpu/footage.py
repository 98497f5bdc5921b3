"""Generated pictures and videos: textured scenes over which the camera pans."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import av
import cv2
import numpy as np

from reelsift.records import STILLS_PER_CLIP, Image, Video
from reelsift.video.pictures import encode_jpeg

FPS = 30
SHOT_FRAMES = 150
STILL_SIZE = (512, 288)
ENCODERS = {
    "h264": ("libx264", {"preset": "veryfast", "crf": "23"}),
    "hevc": ("libx265", {"preset": "ultrafast", "x265-params": "log-level=error"}),
    "vp9": ("libvpx-vp9", {"deadline": "realtime", "cpu-used": "8", "row-mt": "1", "b": "4M"}),
    "av1": ("libsvtav1", {"preset": "11"}),
}


def shot(seed: int, size: tuple[int, int]) -> Iterator[Image]:
    """The BGR frames of one shot. Its detail has many scales, as a photograph's has."""
    width, height = size
    random = np.random.default_rng(seed)
    step = max(1, width // 480)
    canvas = (width + step * SHOT_FRAMES, height)
    scene = np.full((height, canvas[0], 3), random.uniform(80, 170, 3), np.float32)
    for cells, strength in (4, 40), (16, 25), (64, 14), (256, 8):
        noise = random.normal(0, strength, (cells, 2 * cells, 3)).astype(np.float32)
        scene += cv2.resize(noise, canvas, interpolation=cv2.INTER_CUBIC)
    picture = scene.clip(0, 255).astype(np.uint8)
    for left in range(0, step * SHOT_FRAMES, step):
        yield np.ascontiguousarray(picture[:, left : left + width])


def stills(seed: int) -> list[bytes]:
    """A clip as split stores it."""
    frames = islice(shot(seed, STILL_SIZE), 0, None, SHOT_FRAMES // STILLS_PER_CLIP)
    return [encode_jpeg(frame) for frame in frames]


def write_video(path: Path, codec: str, size: tuple[int, int], shots: int) -> Video:
    """Returns the record that ffprobe would give, so that FFmpeg's programs are not needed."""
    encoder, options = ENCODERS[codec]
    with av.open(path, "w") as container:
        stream = container.add_stream(encoder, FPS, options, width=size[0], height=size[1], thread_type="AUTO")
        for seed in range(shots):
            for picture in shot(seed, size):
                planes = cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_I420)
                container.mux(stream.encode(av.VideoFrame.from_ndarray(planes, "yuv420p")))
        container.mux(stream.encode())
    with av.open(path) as container:
        container_name = container.format.name
    return Video(
        video_id=path.stem,
        source=str(path),
        size_bytes=path.stat().st_size,
        mtime_ns=0,
        container=container_name,
        codec=codec,
        stream_index=0,
        width=size[0],
        height=size[1],
        fps=FPS,
        duration_s=shots * SHOT_FRAMES / FPS,
    )
