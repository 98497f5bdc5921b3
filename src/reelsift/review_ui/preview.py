"""A clip as a small WebM, since browsers play few of the formats that sources come in."""

import subprocess
from pathlib import Path

import av

from reelsift.records import Video

LONGER_SIDE = 854
TIMEOUT_S = 60


def preview(video: Video, start_s: float, end_s: float) -> bytes | None:
    """None where the source is not at hand, or is no longer the file that was read."""
    path = Path(video.path)
    try:
        if not path.is_file() or (video.size_bytes and path.stat().st_size != video.size_bytes):
            return None
        with av.open(str(path), options={"protocol_whitelist": "file"}) as container:
            stream = container.streams[video.stream_index or 0]
            first_frame_s = float((stream.start_time or 0) * (stream.time_base or 0))
        scale = min(1, LONGER_SIDE / max(video.width or 1, video.height or 1))
        width, height = (max(2, round((side or 2) * scale / 2) * 2) for side in (video.width, video.height))
        # A millisecond early, so that rounding can neither lose the first frame nor show the next shot's.
        seek = ["-seek_timestamp", 1, "-ss", f"{first_frame_s + start_s - 0.001:.4f}"] if start_s else []
        command = [
            "ffmpeg", "-v", "error", "-nostdin", "-protocol_whitelist", "file", "-threads", 2, *seek, "-i", path,
            "-t", f"{end_s - start_s - 0.002:.4f}", "-map", f"0:{video.stream_index or 0}", "-map", "0:a:0?",
            "-map_metadata", -1, "-vf", f"scale={width}:{height},setsar=1,format=yuv420p", "-fps_mode", "vfr",
            "-c:v", "libvpx", "-deadline", "realtime", "-cpu-used", 8, "-b:v", "2M",
            "-c:a", "libopus", "-ac", 2, "-f", "webm", "-",
        ]  # fmt: skip
        return subprocess.run(list(map(str, command)), capture_output=True, check=True, timeout=TIMEOUT_S).stdout
    except (OSError, av.FFmpegError, subprocess.SubprocessError):
        return None
