"""What a file's header says, through ffprobe."""

import json
import math
import re
import subprocess
from dataclasses import replace
from fractions import Fraction
from typing import Any, Literal

from reelsift.errors import BadVideo, ReelsiftError
from reelsift.records import Video

MAX_PIXELS = 8192 * 8192
MAX_SECONDS = 48 * 3600
TOO_LONG = "too long: it is above the limit of 48 hours"
TRUSTED_HEADERS = "mov,mp4,m4a,3gp,3g2,mj2"
HDR_TRANSFERS: dict[str, Literal["pq", "hlg"]] = {"smpte2084": "pq", "arib-std-b67": "hlg"}
# FFmpeg can show text and pictures as video, and follows playlists to other files.
NOT_VIDEO_FORMATS = re.compile(r"tty|image2|.*_pipe|concat|hls|dash")
# A download is opened only as one of these, none of which leads to another file.
SELF_CONTAINED = (
    "mov,matroska,avi,flv,asf,mpeg,mpegts,mpegvideo,ogg,rm,mxf,dv,gif,ivf,nut,yuv4mpegpipe,h264,hevc,m4v,aac,mp3"
)
PASSING_FAULTS = re.compile(r"Permission denied|Input/output error|No such file|Stale file handle|Cannot allocate")


def probe(video: Video, timeout_s: float) -> Video:
    header = _run_ffprobe(video, timeout_s)
    container = header["format"]["format_name"]
    if NOT_VIDEO_FORMATS.fullmatch(container):
        raise BadVideo(f"not a video: FFmpeg reads it as '{container}'")
    streams = [s for s in header["streams"] if s.get("codec_type") == "video" and not _is_cover_art(s)]
    if not streams:
        raise BadVideo("not a video: it has no video stream")
    stream = max(streams, key=lambda s: (s.get("width", 0) * s.get("height", 0), s["disposition"]["default"]))
    if not stream.get("width") or not stream.get("height"):
        raise BadVideo("unreadable: its video stream has no picture size")
    if stream["width"] * stream["height"] > MAX_PIXELS:
        raise BadVideo(f"too large: {stream['width']}x{stream['height']} is above the limit of 8192x8192 pixels")

    rotation, mirrored = _orientation(stream)
    width, height = round(stream["width"] * (_ratio(stream.get("sample_aspect_ratio")) or 1)), stream["height"]
    if rotation % 180:
        width, height = height, width
    duration = stream.get("duration") or header["format"].get("duration")
    if container == TRUSTED_HEADERS and float(duration or 0) > MAX_SECONDS:  # The decode checks the others.
        raise BadVideo(TOO_LONG)
    return replace(
        video,
        container=container,
        codec=stream.get("codec_name"),
        stream_index=stream["index"],
        width=width,
        height=height,
        fps=_ratio(stream.get("avg_frame_rate")) or _ratio(stream.get("r_frame_rate")),
        duration_s=float(duration) if duration else None,
        has_audio=any(s.get("codec_type") == "audio" for s in header["streams"]),
        rotation=rotation,
        mirrored=mirrored,
        hdr=HDR_TRANSFERS.get(stream.get("color_transfer")),
    )


def _run_ffprobe(video: Video, timeout_s: float) -> dict[str, Any]:
    # The prefix keeps a name with a colon or a leading dash a name.
    url = f"file:{video.path}"
    command = ["ffprobe", "-v", "error", "-protocol_whitelist", "file", "-show_streams", "-show_format", "-of", "json"]
    command += ["-format_whitelist", SELF_CONTAINED] if video.copy else []
    try:
        done = subprocess.run(
            [*command, url], stdin=subprocess.DEVNULL, capture_output=True, errors="replace", timeout=timeout_s
        )
    except FileNotFoundError:
        raise ReelsiftError("ffprobe is not on PATH; install FFmpeg (environment.yml has it)") from None
    except subprocess.TimeoutExpired:
        raise BadVideo(f"timed out: ffprobe gave no answer in {timeout_s:g} s", retry=True) from None
    if done.returncode == 0:
        return json.loads(done.stdout)
    if done.returncode == 127:
        raise ReelsiftError(f"ffprobe cannot start: {done.stderr.strip()}")
    lines = re.sub(r"\[[^]]* @ 0x\w+\] ", "", done.stderr.replace(f"{url}: ", "")).splitlines()
    cause = "; ".join(dict.fromkeys(lines[-2:])) or f"ffprobe ended with status {done.returncode}"
    if "not on whitelist" in done.stderr:
        raise BadVideo("not a video: it is in no video container")
    if "moov atom not found" in cause:
        raise BadVideo("cut off, or not a video: its index is missing (moov atom not found)")
    raise BadVideo(f"unreadable: {cause}", retry=done.returncode < 0 or bool(PASSING_FAULTS.search(cause)))


def _is_cover_art(stream: dict[str, Any]) -> bool:
    return any(stream["disposition"].get(flag) for flag in ("attached_pic", "timed_thumbnails", "still_image"))


def _ratio(text: str | None) -> float | None:
    match = re.fullmatch(r"([1-9]\d*)[:/]([1-9]\d*)", text or "")
    return float(Fraction(int(match[1]), int(match[2]))) if match else None


def _orientation(stream: dict[str, Any]) -> tuple[int, bool]:
    for side_data in stream.get("side_data_list", []):
        if "displaymatrix" in side_data:
            a, b, _, c, d = (int(n) for n in re.findall(r" (-?\d+)", side_data["displaymatrix"])[:5])
            return round(-math.degrees(math.atan2(b, a)) / 90) * 90 % 360, a * d - b * c < 0
    return 0, False
