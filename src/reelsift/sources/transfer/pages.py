"""Video pages, through yt-dlp."""

import re
import shutil
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from reelsift.addresses import VIDEO_ENDINGS, without_secrets
from reelsift.config.sources import Download
from reelsift.errors import BadVideo
from reelsift.network.faults import PassingFault
from reelsift.sources.transfer.files import Claim
from reelsift.sources.transfer.refusals import TooLarge
from reelsift.video.probe import SELF_CONTAINED

# What else goes wrong, such as a check for robots or an outdated yt-dlp, is no fault of the video.
GONE = re.compile(
    r"private video|video is private|video (is )?(unavailable|not available|no longer available)(?!.*try again)"
    r"|been (removed|terminated|deleted)|does not exist|HTTP Error (404|410)|unsupported url|no video",
    re.IGNORECASE,
)


def has_yt_dlp() -> bool:
    return find_spec("yt_dlp") is not None


def is_known_page(address: str) -> bool:
    if address.partition("?")[0].lower().endswith(VIDEO_ENDINGS) or not has_yt_dlp():
        return False
    return any(extractor.suitable(address) for extractor in _named_extractors())


@cache
def _named_extractors() -> list[Any]:
    from yt_dlp.extractor import gen_extractor_classes

    return [extractor for extractor in gen_extractor_classes() if extractor.ie_key() != "Generic"]


def download_page(address: str, target: Path, settings: Download, claim: Claim) -> None:
    import yt_dlp

    folder, sizes = target.with_name(f"{target.name}.pieces"), {}

    def watch(progress: dict[str, Any]) -> None:
        sizes[progress["filename"]] = progress.get("total_bytes") or progress.get("downloaded_bytes") or 0
        if sum(sizes.values()) > settings.largest_bytes:
            raise TooLarge(sum(sizes.values()), settings)
        claim(sum(sizes.values()))

    options = {
        "paths": {"home": str(folder)},
        "outtmpl": "video.%(ext)s",
        "format": settings.page_format,
        "merge_output_format": "mkv",
        "noplaylist": True,
        "extract_flat": "in_playlist",
        "socket_timeout": settings.stall_seconds,
        "retries": settings.attempts,
        "fragment_retries": settings.attempts,
        "skip_unavailable_fragments": False,
        # FFmpeg would follow a playlist wherever it leads, so it is left only the joining of finished files.
        "external_downloader": {"default": "native"},
        "external_downloader_args": {"ffmpeg_i": ["-protocol_whitelist", "none"]},
        "postprocessor_args": {"merger+ffmpeg_i": ["-protocol_whitelist", "file", "-format_whitelist", SELF_CONTAINED]},
        "fixup": "never",
        "progress_hooks": [watch],
        "logger": _Silence(),
        "cachedir": False,
    }
    try:
        with yt_dlp.YoutubeDL(options) as downloader:
            found = downloader.extract_info(address, download=False)
            found = _only_video(found, downloader)
            downloader.process_ie_result(found, download=True)
    except yt_dlp.utils.YoutubeDLError as error:
        cause = without_secrets(re.sub(r"^ERROR: (\[\S+\] \S+: )?", "", str(error)).splitlines()[0])[:300]
        raise BadVideo(f"not found: {cause}") if GONE.search(cause) else PassingFault(cause) from None
    finished = [path for path in folder.glob("video.*") if len(path.suffixes) == 1]
    if len(finished) != 1:
        raise PassingFault("yt-dlp left no finished file")
    finished[0].rename(target)
    shutil.rmtree(folder)


def _only_video(found: dict[str, Any], downloader: Any) -> dict[str, Any]:
    if found.get("_type") in ("playlist", "multi_video"):
        entries = list(found["entries"])
        if len(entries) != 1:
            raise BadVideo(f"not a video: the page lists {len(entries)}; name each in a table")
        found = downloader.process_ie_result(entries[0], download=False)
    if found.get("is_live"):
        raise BadVideo("not a video: it is a live stream")
    return found


class _Silence:
    """Its messages hold signed URLs."""

    def debug(self, message: str) -> None: ...

    warning = error = debug
