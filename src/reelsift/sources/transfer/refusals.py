"""Downloads that a setting forbids. They stay failed until that setting is loosened."""

from reelsift.config.sources import Download
from reelsift.errors import BadVideo
from reelsift.records import Video

TOO_LARGE = "too large to download"
UNKNOWN_PAGE = "not a video: the server sent a page or other text; if it plays a video, set download.pages to any"


class TooLarge(BadVideo):
    def __init__(self, size: int, settings: Download) -> None:
        allowed = f"download.max_file_gb and budget_gb allow {settings.largest_bytes / 1e9:.3g}"
        super().__init__(f"{TOO_LARGE}: {size / 1e9:.3g} GB or more; {allowed}")
        self.size = size


def is_allowed_now(video: Video, settings: Download) -> bool:
    if video.reason.startswith(TOO_LARGE):
        return video.size_bytes <= settings.largest_bytes
    return video.reason == UNKNOWN_PAGE and settings.pages == "any"
