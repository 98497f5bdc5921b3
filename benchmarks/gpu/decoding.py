"""The trial of NVDEC: split's one pass over each video, in a job's workers, with each decoder."""

import io
import pickle
from collections.abc import Iterator

import cv2

from benchmarks.gpu import footage
from benchmarks.gpu.trial import CannotRun, Setup, Timing, TrialResult, timed
from reelsift.config.settings import Settings
from reelsift.records import Video
from reelsift.video.isolation import run_isolated
from reelsift.video.pictures import decode_jpeg
from reelsift.video.scan import Scan, scan

SHOTS = 4
VIDEOS_PER_WORKER = 4
STALL_SECONDS = 120
LEAST_PSNR_DB = 30


def nvdec(setup: Setup) -> Iterator[TrialResult]:
    cv2.setNumThreads(1)  # As in split.
    size = (320, 180) if setup.small else (1920, 1080)
    for codec in footage.ENCODERS:
        video = footage.write_video(setup.work / f"{codec}.mp4", codec, size, setup.count(SHOTS))
        timing, found, found_stills = _split(setup, video, "nvdec")
        if not (setup.small or "decoder" in timing.load):
            raise CannotRun(f"the card's decoder took no part in decoding {codec}")
        cpu_timing, expected, expected_stills = _split(setup, video, "cpu")
        has_same_shots = found.shots == expected.shots and found.video == expected.video
        pairs = zip(found_stills, expected_stills, strict=has_same_shots)
        psnr = min(cv2.PSNR(decode_jpeg(ours), decode_jpeg(theirs)) for ours, theirs in pairs)
        comparison = (
            f"{'the same' if has_same_shots else 'other'} shots, stills at {min(psnr, 99):.0f} dB; "
            f"the CPU alone does {cpu_timing.per_second:,.0f}"
        )
        name = f"split with NVDEC, {codec}, {size[1]}p"
        yield TrialResult(name, timing, "frames", comparison, has_same_shots and psnr > LEAST_PSNR_DB)


def _split(setup: Setup, video: Video, decoder: str) -> tuple[Timing, Scan, list[bytes]]:
    """The speed of all the workers together, with their start, and what the first of them found."""
    settings, kept = Settings(split={"decoder": decoder}), setup.work / "scan.pickle"
    copies = range(1 if setup.small else VIDEOS_PER_WORKER * setup.threads)

    def work(copy: int) -> None:
        pictures = io.BytesIO()
        result = scan(video, settings, pictures)
        if copy == 0:
            kept.write_bytes(pickle.dumps((result, pictures)))

    def work_on_all() -> int:
        for _, cause in run_isolated(work, copies, setup.threads, STALL_SECONDS):
            raise cause
        return len(copies) * round(video.duration_s * video.fps)

    timing = timed(work_on_all)
    result, pictures = pickle.loads(kept.read_bytes())
    pictures.seek(0)
    stills = []
    for clip in result.clips:
        stills += [pictures.read(size) for size in clip.still_sizes]
        pictures.seek(clip.strip_size, io.SEEK_CUR)
    return timing, result, stills
