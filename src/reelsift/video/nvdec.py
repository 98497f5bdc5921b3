"""Decoding on an NVIDIA card."""

import av
from av.codec.hwaccel import HWAccel
from av.video.codeccontext import VideoCodecContext
from av.video.stream import VideoStream

from reelsift.gpu import refuse_to_crawl

FROM_THE_CONTAINER = (
    "extradata", "width", "height", "codec_tag", "reorder_depth",
    "color_range", "colorspace", "color_primaries", "color_trc",
)  # fmt: skip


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


def decoder_of(stream: VideoStream, hardware: HWAccel | None) -> VideoCodecContext:
    """The stream's own decoder, or one on the card if FFmpeg has one for its codec."""
    own = stream.codec_context
    if hardware is None:
        return own
    # For AV1, PyAV picks dav1d, which knows no card. FFmpeg's own decoder has the codec's plain name.
    codec = av.Codec("av1", "r") if own.name == "libdav1d" else own.codec
    if not any(config.device_type.name == "cuda" for config in codec.hardware_configs):
        return own
    decoder = av.CodecContext.create(codec, "r", hwaccel=hardware)
    assert isinstance(decoder, VideoCodecContext)
    for name in FROM_THE_CONTAINER:
        setattr(decoder, name, getattr(own, name))
    return decoder
