"""Opening a source, and what its packets tell without a decode."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import av
import av.logging
from av.container import InputContainer
from av.video.stream import VideoStream

from reelsift.errors import BadVideo
from reelsift.records import Video
from reelsift.video.isolation import report_progress

PASSING_FAULTS = (errno.EIO, errno.ENOENT, errno.EACCES, errno.ENOMEM, errno.ESTALE, errno.ETIMEDOUT, errno.EMFILE)


@contextmanager
def open_video(video: Video) -> Iterator[tuple[InputContainer, VideoStream]]:
    allowed = {"protocol_whitelist": "file"} | ({"format_whitelist": video.container} if video.container else {})
    try:
        with av.open(f"file:{video.path}", options=allowed) as container:
            stream = container.streams[video.stream_index or 0]
            if not isinstance(stream, VideoStream) or stream.codec_context is None:
                raise BadVideo(f"unsupported: PyAV has no decoder for '{video.codec}'")
            yield container, stream
    except av.FFmpegError as error:
        raise BadVideo(f"unreadable: {error.strerror}", retry=error.errno in PASSING_FAULTS) from error


def packets(container: InputContainer, stream: VideoStream) -> Iterator["av.Packet[VideoStream]"]:
    """The stream's packets, up to its end or to the point where the container stops making sense."""
    try:
        for packet in container.demux(stream):
            report_progress()
            if packet.size:
                yield packet
    except (av.InvalidDataError, av.EOFError):
        return


@dataclass(frozen=True)
class Survey:
    frames: int
    duration_s: float | None
    fault_pts: list[int]  # The last timestamp before each place at which the demuxer complained.


def survey(video: Video) -> Survey:
    """Reads every packet. Demuxers step over damage and tell only their log, so the log is read too."""
    with open_video(video) as (container, stream), _error_log() as complaints:
        frames, timed, last_pts, faults = 0, [], 0, []
        for packet in packets(container, stream):
            if any(name == container.format.name for _, name, _ in complaints):
                faults.append(last_pts)
            complaints.clear()
            frames += not packet.is_discard
            if packet.pts is not None and not packet.is_discard:
                last_pts = packet.pts
                timed.append(last_pts)
        if complaints:
            faults.append(last_pts)
        if len(timed) < max(frames, 2) or stream.time_base is None:
            return Survey(frames, frames / video.fps if video.fps else None, faults)
        return Survey(frames, float((max(timed) - min(timed)) * stream.time_base) * frames / (frames - 1), faults)


@contextmanager
def _error_log() -> Iterator[list[tuple[int, str, str]]]:
    # Never while a decoder runs: its threads would queue for the GIL at every message.
    av.logging.set_level(av.logging.ERROR)
    av.logging.set_skip_repeated(False)
    try:
        with av.logging.Capture() as log:
            yield log
    finally:
        av.logging.set_level(None)
