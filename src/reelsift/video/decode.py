"""The one pass over a video: its frames in display order, with exact numbers and times."""

import heapq
from array import array
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

import av
from av.codec.hwaccel import HWAccel
from av.video.codeccontext import VideoCodecContext
from av.video.stream import VideoStream

from reelsift.errors import BadVideo
from reelsift.records import Video
from reelsift.video.container import open_video, packets
from reelsift.video.nvdec import decoder_of
from reelsift.video.periods import Period, only_within
from reelsift.video.probe import MAX_SECONDS, TOO_LONG
from reelsift.video.skipping import mark_skippable

FRAMES_AHEAD = 16
NO_PTS = -(2**63)
REORDERING_S = 0.5  # A shorter step back is a frame out of order, a longer one a new clock.
CLOCK_RESET_S = 10  # In a broadcast stream, a longer step forward is a new clock and not a pause.


@dataclass(frozen=True)
class DecodeMode:
    threads: int = 1
    skip: bool = False
    deblock: bool = True
    careful: bool = False  # Goes on past damage and notes where it was. Only exact on one thread, without skipping.
    by_dts: bool = False  # For files, AVI above all, whose presentation times are really in decoding order.
    hardware: HWAccel | None = None
    periods: tuple[Period, ...] = ()  # If given, the groups of pictures outside them go undecoded.

    @property
    def counts_packets(self) -> bool:
        return self.skip or bool(self.periods)


class Irregular(Exception):
    """The stream is damaged or oddly timed, and has to be decoded again in a more cautious mode."""

    def __init__(self, mode: DecodeMode) -> None:
        self.mode = mode


@dataclass
class Timeline:
    """Every frame that the video shows, decoded or skipped."""

    pts: "array[int]" = field(default_factory=lambda: array("q"))
    seconds: "array[float]" = field(default_factory=lambda: array("d"))  # After the pass, ends with the video's end.
    seen: "array[int]" = field(default_factory=lambda: array("q"))  # The numbers of the decoded frames.
    keyframes: list[int] = field(default_factory=list)
    damaged: list[int] = field(default_factory=list)


class Decoder:
    def __init__(self, video: Video, mode: DecodeMode) -> None:
        self.timeline = Timeline()
        self._video, self._mode = video, mode
        self._awaited: list[tuple[int, bool]] = []  # A heap of the packets sent: timestamp, and may it be skipped.
        self._damage_pts: int | None = None
        self._step = 1 / (video.fps or 25)
        self._origin = 0.0
        self._tick = 0.0
        self._clock_can_reset = False

    def frames(self) -> Iterator[tuple[av.VideoFrame, float]]:
        """The decoded frames with their times. `timeline` is whole once they have all come."""
        frames = self._frames()
        if self._mode.threads == 1:
            yield from frames
            return
        # The decoder's threads are fed from one of their own, or they would idle while each frame is analysed.
        with ThreadPoolExecutor(1) as feeder:
            ahead = deque(feeder.submit(next, frames, None) for _ in range(FRAMES_AHEAD))
            while (frame := ahead.popleft().result()) is not None:
                ahead.append(feeder.submit(next, frames, None))
                yield frame

    def _frames(self) -> Iterator[tuple[av.VideoFrame, float]]:
        mode = self._mode
        with open_video(self._video) as (container, stream):
            self._tick = float(stream.time_base or 0)
            self._clock_can_reset = av.format.Flags.ts_discont in av.format.Flags(container.format.flags)
            codec = decoder_of(stream, mode.hardware)
            # Frame threads wait on each other, so it takes more of them than cores to fill the cores.
            codec.thread_count = 1 if mode.threads == 1 else min(2 * mode.threads, 16)
            codec.thread_type = "AUTO"
            if not mode.deblock:
                codec.options = {"skip_loop_filter": "all"}
            source = packets(container, stream)
            marked = mark_skippable(source) if mode.skip else ((packet, False) for packet in source)
            is_decoding = False
            for packet, skippable, is_wanted in only_within(marked, mode.periods, self._tick):
                if mode.counts_packets:
                    self._await(packet, skippable or not is_wanted)
                    codec.skip_frame = "NONREF" if skippable else "DEFAULT"
                if is_wanted:
                    yield from self._decode(codec, packet)
                elif is_decoding and packet.is_keyframe:
                    yield from self._decode(codec, None)
                    codec.flush_buffers()
                is_decoding = is_wanted or (is_decoding and not packet.is_keyframe)
            yield from self._decode(codec, None)
        while mode.periods and self._awaited and self._awaited[0][1] and self.timeline.seen:
            self._append(heapq.heappop(self._awaited)[0])
        if self._awaited and self.timeline.seen:
            raise self._needs_care()
        if self.timeline.seconds:
            self.timeline.seconds.append(self.timeline.seconds[-1] + self._step)

    def _needs_care(self) -> Irregular:
        return Irregular(replace(self._mode, careful=True, threads=1, skip=False, hardware=None, periods=()))

    def _await(self, packet: "av.Packet[VideoStream]", skippable: bool) -> None:
        if packet.pts is None:
            raise self._needs_care()
        if not packet.is_discard:
            heapq.heappush(self._awaited, (packet.pts, skippable))

    def _decode(
        self, codec: VideoCodecContext, packet: "av.Packet[VideoStream] | None"
    ) -> Iterator[tuple[av.VideoFrame, float]]:
        if packet is not None and packet.is_corrupt:
            self._note_damage(packet.pts)
        try:
            frames = codec.decode(packet)
        except MemoryError:
            raise
        except av.FFmpegError:
            self._note_damage(None if packet is None else packet.pts)
            return
        for frame in frames:
            yield frame, self._place(frame)

    def _note_damage(self, pts: int | None) -> None:
        if not self._mode.careful:
            raise self._needs_care()
        self._damage_pts = NO_PTS if pts is None else pts

    def _place(self, frame: av.VideoFrame) -> float:
        timeline = self.timeline
        if self._mode.counts_packets:
            self._count_skipped_before(frame.pts)
        number = len(timeline.pts)
        if frame.is_corrupt:
            self._note_damage(frame.pts)
        elif frame.key_frame:
            timeline.keyframes.append(number)
            # Damage spreads until the next key frame; one that was only waiting to be shown does not count.
            if self._damage_pts is not None and not 0 <= (self._damage_pts - (frame.pts or 0)) * self._tick < 1:
                self._damage_pts = None
        if self._damage_pts is not None:
            timeline.damaged.append(number)
        timeline.seen.append(number)
        self._append(frame.dts if self._mode.by_dts else frame.pts)
        return timeline.seconds[-1]

    def _count_skipped_before(self, pts: int | None) -> None:
        awaited, started = self._awaited, bool(self.timeline.seen)
        while awaited and pts is not None and awaited[0][0] < pts:
            earlier, skippable = heapq.heappop(awaited)
            if started and not skippable:
                raise self._needs_care()
            if started:  # Packets before the first picture refer to frames that the file does not hold.
                self._append(earlier)
        if not awaited or heapq.heappop(awaited)[0] != pts:
            raise self._needs_care()

    def _append(self, pts: int | None) -> None:
        """Times follow the timestamps. Where those are missing or jump, the last step is repeated."""
        timeline = self.timeline
        expected = timeline.seconds[-1] + self._step if timeline.seconds else 0.0
        seconds = expected if pts is None else pts * self._tick - self._origin
        step = seconds - timeline.seconds[-1] if timeline.seconds else 0.0
        if step > 0 and not (self._clock_can_reset and step > CLOCK_RESET_S):
            self._step = step
        else:
            if self._mode.counts_packets and timeline.seconds:
                raise self._needs_care()
            if -REORDERING_S < step < 0 and not self._mode.by_dts:
                raise Irregular(replace(self._mode, by_dts=True))
            self._origin += seconds - expected
            seconds = expected
        if seconds > MAX_SECONDS:
            raise BadVideo(TOO_LONG)
        timeline.pts.append(NO_PTS if pts is None else pts)
        timeline.seconds.append(seconds)


def frames_between(video: Video, first_pts: int, last_pts: int, key_pts: int) -> Iterator[av.VideoFrame]:
    """Decodes a short stretch again, in full, starting from the key frame at `key_pts`."""
    return frames_within(video, [(first_pts, last_pts)], key_pts)


def frames_within(video: Video, stretches: list[tuple[int, int]], key_pts: int) -> Iterator[av.VideoFrame]:
    """Likewise for several in one go, each given by its first and last timestamp, in order."""
    last_pts = stretches[-1][1]

    def is_wanted(pts: int | None) -> bool:
        return pts is not None and any(first <= pts <= last for first, last in stretches)

    with open_video(video) as (container, stream):
        codec = stream.codec_context
        codec.thread_count = 1
        # Transport streams seek by decoding time, which runs a little behind.
        lead = int(1 / stream.time_base) if video.container == "mpegts" and stream.time_base else 0
        container.seek(key_pts - lead, stream=stream)
        started = False
        for packet in packets(container, stream):
            started = started or packet.pts == key_pts
            if not started:
                if packet.dts is not None and packet.dts > last_pts:
                    return
                continue
            codec.skip_frame = "DEFAULT" if is_wanted(packet.pts or 0) else "NONREF"
            for frame in codec.decode(packet):
                is_last = frame.pts is not None and frame.pts >= last_pts
                if is_last or is_wanted(frame.pts):
                    yield frame
                if is_last:
                    return
        yield from (frame for frame in codec.decode(None) if is_wanted(frame.pts))
