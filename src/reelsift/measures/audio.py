"""A clip's sound as the audio models want it, mono at 16 kHz: out of a source, and to and from Opus."""

import io
from collections.abc import Iterator

import av
import numpy as np
from numpy.typing import NDArray

from reelsift.errors import BadVideo
from reelsift.records import Video
from reelsift.video.container import open_video
from reelsift.video.sound_track import SoundTrack

RATE = 16_000
BIT_RATE = 32_000
Samples = NDArray[np.float32]


def read_spans(video: Video, spans: list[tuple[float, float]]) -> Iterator[Samples]:
    """The first audio stream within each span. The spans are in order of their starts."""
    with open_video(video) as (container, stream):
        first = next(iter(container.decode(stream)), None)
        origin = (first and first.time) or 0.0  # Clips count their time from the first picture.
    with open_video(video) as (container, _):
        audio = container.streams.audio[0]
        if audio.codec_context is None:
            raise BadVideo("unsupported: PyAV has no decoder for its sound")
        track = SoundTrack(container, audio, RATE)
        for start_s, end_s in spans:
            samples = np.zeros((max(1, round((end_s - start_s) * RATE)), track.channels), np.float32)
            track.fill(samples, origin + start_s)
            yield samples.mean(axis=1).clip(-1, 1)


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
        resampler = av.AudioResampler("flt", "mono", RATE)
        parts = [part.to_ndarray()[0] for frame in container.decode(audio=0) for part in resampler.resample(frame)]
    return np.concatenate([*parts, np.zeros(0)], dtype=np.float32)
