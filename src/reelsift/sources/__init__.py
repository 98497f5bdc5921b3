"""From SOURCEs to the list of videos."""

import hashlib
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from reelsift.errors import ReelsiftError
from reelsift.records import Video
from reelsift.sources.demo import demo_videos
from reelsift.sources.local import local_files

SCHEMES = {"demo:": demo_videos}


@dataclass(frozen=True)
class Listing:
    videos: dict[str, Video]
    passed_over: int  # Files in folders that are plainly not videos.


def list_videos(sources: Iterable[str], ignore: Iterable[Path] = ()) -> Listing:
    videos, passed_over = {}, 0
    for source in sources:
        if source in SCHEMES:
            paths, others = [str(path) for path in SCHEMES[source]()], 0
        elif source.startswith("/"):
            paths, others = local_files(source, {str(folder) for folder in ignore})
        else:
            raise ReelsiftError(f"the source '{source}' is not a file, a folder or a glob, which are all that is read")
        passed_over += others
        videos.update({video.video_id: video for video in map(_describe, paths)})
    return Listing(videos, passed_over)


def _describe(path: str) -> Video:
    stem = re.sub(r"[^A-Za-z0-9]+", "-", path.rpartition("/")[2].rsplit(".", 1)[0])[:32].strip("-")
    video_id = f"{stem or 'video'}-{hashlib.sha256(os.fsencode(path)).hexdigest()[:12]}"
    try:
        stat = Path(path).stat()
    except OSError:  # The download stage gives the cause.
        return Video(video_id, path, 0, 0)
    return Video(video_id, path, stat.st_size, stat.st_mtime_ns)
