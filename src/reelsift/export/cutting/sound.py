"""The samples that play during each window."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass

import numpy as np
from av.audio.stream import AudioStream
from numpy.typing import NDArray

from reelsift.export.cutting.index import Index
from reelsift.export.cutting.timing import Window
from reelsift.video.container import open_video
from reelsift.video.decode import REORDERING_S
from reelsift.video.sound_track import ERA_S, SoundTrack


@dataclass(frozen=True)
class Sound:
    samples: NDArray[np.float32]  # Shaped (samples, channels).
    rate: int


def sounds(index: Index, windows: Sequence[Window]) -> Generator[Sound | None, None, None]:
    """For windows that are in order. The packets are read once, and only those near a window are decoded."""
    resets = np.cumsum(np.diff(index.clock, prepend=index.clock[0]) < -REORDERING_S)
    clock = index.clock + resets * ERA_S
    with open_video(index.video) as (container, _):
        stream = container.streams.best("audio")
        if not isinstance(stream, AudioStream) or stream.codec_context is None or not stream.codec_context.sample_rate:
            yield from [None] * len(windows)
            return
        track = SoundTrack(container, stream, stream.codec_context.sample_rate)
        for window in windows:
            start, end = window.span
            times = index.seconds[start:end] - index.seconds[start]
            samples = np.zeros((round(window.duration_s * track.rate), track.channels), np.float32)
            jumps = [0, *np.flatnonzero(np.abs(np.diff(clock[start:end] - times)) > REORDERING_S) + 1]
            places = [round(times[jump] * track.rate) for jump in jumps]
            for jump, piece in zip(jumps, np.split(samples, places[1:]), strict=True):
                track.fill(piece, float(clock[start + jump]))
            yield Sound(samples, track.rate)
