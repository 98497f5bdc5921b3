"""Sizes for packing. A list of URLs gives none, so a few of its servers are asked."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from reelsift.addresses import VIDEO_ENDINGS, is_web
from reelsift.records import Video

SAMPLE = 12
TIMEOUT_S = 3
USUAL_BYTES = 50_000_000


def size_guesser(videos: list[Video], locations: dict[str, str], tried: list[Video]) -> Callable[[Video], int]:
    """`tried` are videos of earlier runs, which may have learnt their size."""
    learnt = {video.video_id: video.size_bytes for video in tried}
    unknown = [
        v for v in videos if not (v.size_bytes or learnt.get(v.video_id)) and v.status == "ok" and v.source[0] != "/"
    ]
    sample = [
        locations.get(video.video_id, video.source)
        for video in unknown[:: len(unknown) // SAMPLE + 1]
        if is_web(video.source) and video.source.partition("?")[0].lower().endswith(VIDEO_ENDINGS)
    ]
    sizes: list[int] = []
    if len(unknown) > 1 and sample:
        from reelsift.network.web import Web

        with ThreadPoolExecutor(4) as pool:
            sizes = [size for size in pool.map(Web(TIMEOUT_S).size, sample) if size]
    usual = sum(sizes) // len(sizes) if sizes else USUAL_BYTES
    return lambda video: video.size_bytes or learnt.get(video.video_id) or (0 if video.source[0] == "/" else usual)
