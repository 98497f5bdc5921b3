"""A source's sound by time. Timestamps place the samples, and gaps are silent."""

from collections import deque
from collections.abc import Iterator

import av
import numpy as np
from av.audio.stream import AudioStream
from av.container import InputContainer
from av.stream import Discard
from numpy.typing import NDArray

from reelsift.video.decode import REORDERING_S
from reelsift.video.isolation import report_progress

JITTER_S = 0.02  # Timestamps are rounded; a smaller gap is none.
WARM_UP_S = 0.5  # A decoder's first packets lack what overlaps from those before.
ERA_S = 1e7  # Added at every reset of the clock, so that no time comes twice.


class SoundTrack:
    """Reads forwards only, and decodes just the packets near the spans that are asked for."""

    def __init__(self, container: InputContainer, stream: AudioStream, rate: int) -> None:
        self.rate, self.channels = rate, 1 if stream.codec_context.channels == 1 else 2
        for other in container.streams:
            if other.index != stream.index:
                other.discard = Discard.all
        self._stream, self._packets = stream, _timed_packets(container, stream)
        self._decoded: deque[tuple[float, NDArray[np.float32]]] = deque()
        self._resamplers: dict[tuple[str, str, int], av.AudioResampler] = {}
        self._reached = -np.inf

    def fill(self, samples: NDArray[np.float32], start_s: float) -> None:
        """Writes what plays from `start_s` on the container's clock into `samples`, shaped (samples, channels)."""
        while self._decoded and self._decoded[0][0] + len(self._decoded[0][1]) / self.rate < start_s:
            self._decoded.popleft()
        while self._reached < start_s + len(samples) / self.rate and (timed := next(self._packets, None)):
            if timed[2] > start_s - WARM_UP_S:
                self._decode(*timed[:2])
        for seconds, block in self._decoded:
            place = round((seconds - start_s) * self.rate)
            first, after = max(place, 0), min(place + len(block), len(samples))
            if first < after:
                samples[first:after] = block[first - place : after - place]

    def _decode(self, packet: "av.Packet[AudioStream]", seconds: float) -> None:
        try:
            frames = self._stream.codec_context.decode(packet)
        except av.FFmpegError:  # A damaged packet is a moment of silence.
            return
        for frame in frames:
            start_s = self._reached
            if frame.pts is not None and packet.pts is not None:
                stated = seconds + float((frame.pts - packet.pts) * packet.time_base)
                start_s = start_s if abs(stated - start_s) < JITTER_S else stated
            elif not -JITTER_S < start_s - seconds < ERA_S / 2:
                start_s = seconds
            kind = frame.format.name, frame.layout.name, frame.sample_rate
            if kind not in self._resamplers:
                self._resamplers[kind] = av.AudioResampler("flt", ("mono", "stereo")[self.channels - 1], self.rate)
            frame.pts = None
            for converted in self._resamplers[kind].resample(frame):
                block = np.asarray(converted.to_ndarray(), np.float32).reshape(-1, self.channels)
                self._decoded.append((start_s, block))
                start_s += len(block) / self.rate
            self._reached = start_s


def _timed_packets(
    container: InputContainer, stream: AudioStream
) -> Iterator[tuple["av.Packet[AudioStream]", float, float]]:
    """Each with its start and its end."""
    tick, era, last, following = float(stream.time_base or 0), 0.0, -np.inf, 0.0
    try:
        for packet in container.demux(stream):
            report_progress()
            if packet.size:
                seconds = following if packet.pts is None else packet.pts * tick
                era += ERA_S * (seconds < last - REORDERING_S)
                last, following = seconds, seconds + (packet.duration or 0) * tick
                yield packet, era + seconds, era + following
    except (av.InvalidDataError, av.EOFError):
        return
