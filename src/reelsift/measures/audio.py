"""A clip's sound as the audio models want it, mono at 16 kHz: out of a source, and to and from Opus."""

import io
from collections import deque
from collections.abc import Iterable, Iterator

import av
import numpy as np
from av.stream import Discard
from numpy.typing import NDArray

from reelsift.errors import BadVideo
from reelsift.records import Video
from reelsift.video.container import open_video
from reelsift.video.isolation import report_progress

RATE = 16_000
BIT_RATE = 32_000
LEAD_S = 0.5  # Decoders need a few packets to settle, and a packet may begin before its clip.
Samples = NDArray[np.float32]
Timed = list[tuple[float, av.AudioFrame]]


def read_spans(video: Video, spans: list[tuple[float, float]]) -> Iterator[Samples]:
    """The first audio stream within each span, in order. Packets outside the spans are not decoded."""
    with open_video(video) as (container, stream):
        first = next(iter(container.decode(stream)), None)
        origin = (first and first.time) or 0.0  # Clips count their time from the first picture.
    with open_video(video) as (container, _):
        audio = container.streams.audio[0]
        if audio.codec_context is None:
            raise BadVideo("unsupported: PyAV has no decoder for its sound")
        for other in container.streams:
            if other.index != audio.index:
                other.discard = Discard.all
        waiting, seconds = deque(spans), -origin
        frames: Timed = []
        try:
            for packet in container.demux(audio):
                report_progress()
                if packet.pts is not None and packet.time_base:
                    seconds = float(packet.pts * packet.time_base) - origin
                while waiting and seconds >= waiting[0][1]:
                    yield _cut(frames, *waiting.popleft())
                    frames = [timed for timed in frames if waiting and timed[0] >= waiting[0][0] - LEAD_S]
                if not waiting:
                    break
                if seconds >= waiting[0][0] - LEAD_S:
                    frames += _decoded(packet, seconds, origin)
        except (av.InvalidDataError, av.EOFError):  # As for the picture, a file that is cut off ends there.
            pass
        yield from (_cut(frames, *span) for span in waiting)


def _decoded(packet: "av.Packet[av.AudioStream]", seconds: float, origin: float) -> Timed:
    try:
        return [(seconds if frame.time is None else frame.time - origin, frame) for frame in packet.decode()]
    except av.InvalidDataError:
        return []


def _cut(frames: Timed, start_s: float, end_s: float) -> Samples:
    """Silent where the stream has nothing."""
    samples = np.zeros(max(1, round((end_s - start_s) * RATE)), np.float32)
    if frames:
        heard, lag = _mono(frame for _, frame in frames), round((frames[0][0] - start_s) * RATE)
        heard = heard[max(0, -lag) :][: max(0, len(samples) - max(0, lag))]
        samples[max(0, lag) :][: len(heard)] = heard
    return samples


def _mono(frames: Iterable[av.AudioFrame]) -> Samples:
    parts, resampler, kind = [], av.AudioResampler("s16", "mono", RATE), None
    for frame in frames:
        if kind != (kind := (frame.format.name, frame.layout.name, frame.rate)):  # Broadcasts change these midway.
            resampler = av.AudioResampler("s16", "mono", RATE)
        parts += [part.to_ndarray()[0] for part in resampler.resample(frame)]
    return np.concatenate([*parts, np.zeros(0, np.int16)]).astype(np.float32) / np.float32(32768)


def to_opus(samples: Samples) -> bytes:
    frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
    frame.rate = RATE
    stored = io.BytesIO()
    with av.open(stored, "w", "ogg") as container:
        stream = container.add_stream("libopus", RATE, layout="mono", bit_rate=BIT_RATE)
        assert isinstance(stream, av.AudioStream)
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return stored.getvalue()


def from_opus(stored: bytes) -> Samples:
    with av.open(io.BytesIO(stored), "r", "ogg") as container:
        return _mono(container.decode(audio=0))
