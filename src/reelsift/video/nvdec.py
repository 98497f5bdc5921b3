"""Decoding on an NVIDIA card."""

import av
from av.codec.hwaccel import HWAccel

from reelsift.gpu import refuse_to_crawl


def nvdec() -> HWAccel | None:
    """None where there is no card. Call it only in a worker: CUDA does not survive a fork."""
    hardware = HWAccel("cuda", allow_software_fallback=True)  # The CPU takes the codecs that the card lacks.
    try:
        hardware.create(av.Codec("h264", "r"))
    except av.FFmpegError as error:
        refuse_to_crawl(f"FFmpeg cannot open CUDA for decoding ({error.strerror})")
        print("no GPU here: decoding on the CPU", flush=True)
        return None
    return hardware
