"""Which parts of a decode may be left out.

Nothing refers to a non-reference frame, so leaving it out changes no other picture. Packet sizes, which cost
nothing, show where the picture changes abruptly, and there every frame is decoded.
"""

from collections import deque
from collections.abc import Iterable, Iterator

import av
from av.video.stream import VideoStream

from reelsift.records import Video

CODECS = {"h264", "hevc", "mpeg2video"}
CONTAINERS = {"mov,mp4,m4a,3gp,3g2,mj2", "matroska,webm", "mpegts", "flv"}  # Every packet has its own timestamp.
MIN_FPS = 19
EDGE_PACKETS = 6  # All decoded at both ends, where edit lists and open groups hide frames.
LONGEST_RUN = 6
SURPRISE = 2.5  # A packet this many times the usual size of its kind holds a new picture.


def can_skip(video: Video) -> bool:
    return video.codec in CODECS and video.container in CONTAINERS and (video.fps or 0) >= MIN_FPS


def needs_deblocking(video: Video, still_size: int) -> bool:
    """The loop filter is a fifth of a decode, and the blocks that it hides vanish in a much smaller picture."""
    return max(video.width or 0, video.height or 0) < 2.5 * still_size


def mark_skippable(packets: Iterable["av.Packet[VideoStream]"]) -> Iterator[tuple["av.Packet[VideoStream]", bool]]:
    """Each packet, and whether the decoder may drop it should it be a non-reference frame."""
    hints = _SizeHints()
    held: deque[tuple[av.Packet[VideoStream], bool]] = deque()
    shown = 0
    for packet in packets:
        shown += not packet.is_discard
        held.append((packet, hints.is_unremarkable(packet) and shown > EDGE_PACKETS))
        if len(held) > EDGE_PACKETS:
            yield held.popleft()
    for packet, _ in held:
        yield packet, False


class _SizeHints:
    """In decoding order an anchor (I or P frame) comes first, then the B frames that are shown before it."""

    def __init__(self) -> None:
        self._anchor_pts: int | None = None
        self._anchor_surprised = False
        self._run = 0
        self._usual_size: dict[int, float] = {}

    def is_unremarkable(self, packet: "av.Packet[VideoStream]") -> bool:
        if packet.pts is None:
            return False
        if self._anchor_pts is None or packet.pts > self._anchor_pts:
            self._anchor_pts, self._run = packet.pts, 0
            self._anchor_surprised = packet.is_keyframe or self._surprises(packet.size)
            return False
        self._run += 1
        return not (self._surprises(packet.size) or self._anchor_surprised) and self._run % LONGEST_RUN != 0

    def _surprises(self, size: int) -> bool:
        kind = min(self._run, 2)  # The first B frame of a run is often a reference, and larger than the rest.
        usual = self._usual_size.get(kind, size)
        self._usual_size[kind] = 0.7 * usual + 0.3 * size
        return size > SURPRISE * usual
