"""Every frame's timestamp and time, numbered as in `video.decode`, and the frames themselves by number."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice

import av
import numpy as np
from numpy.typing import NDArray

from reelsift.errors import BadVideo
from reelsift.records import Floats, Span, Video
from reelsift.video.container import open_video, packets
from reelsift.video.decode import NO_PTS, DecodeMode, Decoder, Irregular, frames_between

Numbers = NDArray[np.int64]


class Misplaced(Exception):
    """Seeking gave other frames than the packets promised."""


@dataclass(frozen=True)
class Index:
    video: Video
    pts: Numbers
    seconds: Floats  # Ends with the last frame's end.
    clock: Floats  # Each frame's time on the container's clock, which the sound shares.
    key_pts: Numbers
    mode: DecodeMode | None = None  # How to decode from the start, for a video that cannot be sought in.

    def frames(self, spans: Sequence[Span]) -> Iterator[av.VideoFrame]:
        """All the frames of spans that are in order and do not overlap."""
        for run in self._runs(spans):
            with closing(self._decode(run[0][0], run[-1][1])) as frames:
                position = run[0][0]
                for start, end in run:
                    yield from islice(frames, start - position, end - position)
                    position = end

    def key_before(self, frame: int) -> int:
        return int(self.key_pts[np.searchsorted(self.key_pts, self.pts[frame], "right") - 1])

    def _runs(self, spans: Sequence[Span]) -> list[list[Span]]:
        """Decoding goes on into the next span unless a key frame lies between them."""
        runs: list[list[Span]] = []
        for span in spans:
            if runs and (self.mode or self.key_before(span[0]) <= self.pts[runs[-1][-1][1] - 1]):
                runs[-1].append(span)
            else:
                runs.append([span])
        return runs

    def _decode(self, start: int, end: int) -> Generator[av.VideoFrame, None, None]:
        if self.mode:
            yield from (frame for frame, _ in islice(Decoder(self.video, self.mode).frames(), start, end))
            return
        frames = frames_between(self.video, int(self.pts[start]), int(self.pts[end - 1]), self.key_before(start))
        try:
            for pts in self.pts[start:end]:
                if (frame := next(frames, None)) is None or frame.pts != pts:
                    raise Misplaced
                yield frame
        except BadVideo as error:
            raise error if error.retry else Misplaced from None


def index_from_packets(video: Video) -> Index | None:
    """Costs no decoding. None unless the packets account for exactly the frames that split counted."""
    with open_video(video) as (container, stream):
        tick, reorders = float(stream.time_base or 0), stream.codec_context.has_b_frames
        stream.codec_context.thread_count = 1
        shown, keys, first = [], [], None
        for packet in packets(container, stream):
            if packet.pts is None:
                return None
            if packet.is_keyframe:
                keys.append(packet.pts)
            if not packet.is_discard:
                shown.append(packet.pts)
        is_in_decoding_order = reorders and shown == sorted(shown)
    if len(shown) != video.frames:  # A recording may open with packets that refer to frames before its start.
        try:
            first = next((frame.pts for frame, _ in Decoder(video, DecodeMode()).frames()), None)
        except Irregular:
            return None
    pts = np.sort(np.array([value for value in shown if first is None or value >= first], np.int64))
    if len(pts) != video.frames or len(pts) < 2 or is_in_decoding_order or not keys or keys[0] > pts[0]:
        return None
    seconds = (np.append(pts, 2 * pts[-1] - pts[-2]) - pts[0]) * tick
    is_one_clock = np.diff(pts).all() and keys == sorted(keys) and abs(seconds[-1] - (video.duration_s or 0)) < 1e-4
    return Index(video, pts, seconds, pts * tick, np.array(keys, np.int64)) if is_one_clock else None


def index_from_decode(video: Video) -> Index:
    """For damaged and oddly timed videos: the very pass that split made."""
    mode = DecodeMode(deblock=False)
    while True:
        decoder = Decoder(video, mode)
        try:
            for _ in decoder.frames():
                pass
            break
        except Irregular as irregular:
            mode = irregular.mode
    pts, seconds = np.array(decoder.timeline.pts, np.int64), np.array(decoder.timeline.seconds)
    if len(pts) != video.frames:
        raise BadVideo(f"changed: it has {len(pts)} frames, and had {video.frames} when it was analysed", retry=True)
    with open_video(video) as (_, stream):
        tick, start = float(stream.time_base or 0), stream.start_time or 0
    timed = np.flatnonzero(pts != NO_PTS)
    origins = pts[timed] * tick - seconds[timed] if len(timed) else np.zeros(1)
    if mode.by_dts:  # Decoding times run ahead by the decoder's delay.
        origins += start * tick - origins[0]
    clock = seconds[:-1] + origins[np.maximum(np.searchsorted(timed, np.arange(len(pts)), "right") - 1, 0)]
    return Index(video, pts, seconds, clock, np.array([], np.int64), replace(mode, deblock=True))
