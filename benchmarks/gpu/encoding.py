"""The trial of NVENC: export's encoder writes one shot on the GPU and on the CPU."""

import shutil
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from benchmarks.gpu import footage
from benchmarks.gpu.trial import CannotRun, Setup, TrialResult, timed

LEAST_PSNR_DB = 35


def nvenc(setup: Setup) -> Iterator[TrialResult]:
    if not (setup.small or _card_encodes()):
        raise CannotRun("the card has no encoder that FFmpeg can open")
    if not shutil.which("ffmpeg"):
        raise CannotRun("ffmpeg is not on PATH")
    size = (320, 180) if setup.small else (1920, 1080)
    frames = [
        av.VideoFrame.from_ndarray(picture, "bgr24").reformat(format="yuv420p") for picture in footage.shot(0, size)
    ]
    by_gpu, by_cpu = setup.work / "nvenc.mp4", setup.work / "cpu.mp4"
    timing = timed(lambda: _encode(frames, "nvenc", setup.threads, by_gpu))
    if not setup.small and b"x264" in by_gpu.read_bytes()[:100_000]:  # x264 signs its work.
        raise CannotRun("the ffmpeg on PATH has no working h264_nvenc")
    _encode(frames, "cpu", setup.threads, by_cpu)
    psnr = min(cv2.PSNR(*pair) for pair in zip(_pictures(by_gpu), _pictures(by_cpu), strict=True))
    yield TrialResult(f"NVENC, H.264, {size[1]}p", timing, "frames", f"frames at {psnr:.0f} dB", psnr > LEAST_PSNR_DB)


def _card_encodes() -> bool:
    encoder = av.CodecContext.create("h264_nvenc", "w")
    encoder.width, encoder.height, encoder.pix_fmt, encoder.time_base = 256, 256, "yuv420p", Fraction(1, footage.FPS)
    try:
        encoder.open()
    except av.FFmpegError:
        return False
    return True


def _encode(frames: list[av.VideoFrame], encoder: str, threads: int, path: Path) -> int:
    from reelsift.config.export import Cutting
    from reelsift.export.cutting.encoder import Encoder
    from reelsift.export.cutting.picture import Colours
    from reelsift.export.cutting.timing import Window

    count, size = len(frames), (frames[0].width, frames[0].height)
    window = Window((0, count), np.arange(count), np.arange(count + 1), Fraction(1, footage.FPS))
    Encoder(Cutting(encoder=encoder), threads).encode(frames, window, size, Colours(), None, path)
    return count


def _pictures(path: Path) -> Iterator[np.ndarray]:
    with av.open(path) as container:
        for frame in container.decode(video=0):
            yield frame.to_ndarray()
