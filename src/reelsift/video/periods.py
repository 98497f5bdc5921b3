"""Given spans restrict the work: only the groups of pictures around them are decoded, and only they are watched."""

import bisect
import math
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import av
from av.video.stream import VideoStream

from reelsift.records import WHOLE, Span, Video, span_seconds
from reelsift.video.shots.detector import Detector
from reelsift.video.skipping import CODECS, CONTAINERS

Period = tuple[float, float]
Number = TypeVar("Number", int, float)

ROUNDING_S = 0.002  # Matroska rounds times to milliseconds.
LONGEST_GROUP = 1000  # Packets held back until it is known whether they are needed.
LEADING_S = 0.5


def periods_of(video: Video, margin_s: float) -> tuple[Period, ...]:
    given = map(span_seconds, video.spans.split())
    return tuple(joined((start - margin_s - ROUNDING_S, end + margin_s - ROUNDING_S) for start, end in given))


def joined(spans: Iterable[tuple[Number, Number]]) -> list[tuple[Number, Number]]:
    """In order, with those that overlap or touch as one."""
    result: list[tuple[Number, Number]] = []
    for start, end in sorted(spans):
        if result and start <= result[-1][1]:
            result[-1] = result[-1][0], max(end, result[-1][1])
        else:
            result.append((start, end))
    return result


def can_leave_out(video: Video) -> bool:
    """Frames that are not decoded have to be counted, which takes one packet and one timestamp for each."""
    is_countable = video.codec in (*CODECS, "vp9", "av1") and video.container in CONTAINERS
    return is_countable and WHOLE not in video.spans.split()


def only_within(
    packets: Iterable[tuple["av.Packet[VideoStream]", bool]], periods: tuple[Period, ...], tick: float
) -> Iterator[tuple["av.Packet[VideoStream]", bool, bool]]:
    """Adds to each packet whether it has to be decoded. The first group always is: its first picture is time 0."""
    if not periods:
        yield from ((packet, mark, True) for packet, mark in packets)
        return
    origin, is_decoding = None, True
    for group, is_whole in _groups(packets):
        shown = [packet.pts * tick for packet, _ in group if packet.pts is not None and not packet.is_discard]
        is_wanted = origin is None or not is_whole or not shown
        if shown:
            origin = min(shown) if origin is None else origin
            # Pictures that lead an open group need the group before it.
            first, last = min(shown) - origin, max(shown) - origin + LEADING_S
            is_wanted = is_wanted or any(start <= last and first < end for start, end in periods)
        key_pts = -math.inf if is_decoding else group[0][0].pts or 0
        yield from ((packet, mark, is_wanted and (packet.pts or 0) >= key_pts) for packet, mark in group)
        is_decoding = is_wanted


def _groups(
    packets: Iterable[tuple["av.Packet[VideoStream]", bool]],
) -> Iterator[tuple[list[tuple["av.Packet[VideoStream]", bool]], bool]]:
    """From one key frame to the next; a very long one comes in pieces, which are marked as not whole."""
    group: list[tuple[av.Packet[VideoStream], bool]] = []
    for packet, mark in packets:
        if group and (packet.is_keyframe or len(group) >= LONGEST_GROUP):
            yield group, packet.is_keyframe and group[0][0].is_keyframe
            group = []
        group.append((packet, mark))
    if group:
        yield group, group[0][0].is_keyframe


class Watchers:
    """A detector for each period, since the frames of two periods do not follow each other."""

    def __init__(self, periods: tuple[Period, ...], make_detector: Callable[[], Detector]) -> None:
        self._edges, self._make_detector = [edge for period in periods for edge in period], make_detector
        self._started: dict[int, tuple[int, Detector]] = {}

    def at(self, seconds: float, place: int) -> Detector | None:
        """For the frame that is at `place` among those decoded; None between periods."""
        period = bisect.bisect_right(self._edges, seconds)
        if period % 2 == 0:
            return None
        if period not in self._started:
            self._started[period] = place, self._make_detector()
        return self._started[period][1]

    def shots(self) -> Iterator[list[Span]]:
        """Each period's, by place among the decoded frames."""
        for first, detector in self._started.values():
            yield [(first + start, first + end) for start, end in detector.shots()]
