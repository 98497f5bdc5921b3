"""The list of a pack's videos, as the stages before the decode pass it on."""

from collections.abc import Callable, Iterable
from dataclasses import asdict
from pathlib import Path

from reelsift.errors import BadVideo
from reelsift.records import Video
from reelsift.storage.files import read_json, write_json


def write_video_list(path: Path, videos: Iterable[Video]) -> None:
    write_json(path, {"videos": [asdict(video) for video in videos]})


def read_video_list(path: Path) -> list[Video]:
    return [Video(**row) for row in read_json(path)["videos"]]


def attempt(step: Callable[[Video], Video], video: Video) -> Video:
    """A bad video becomes a row with its cause, and later steps pass it by."""
    try:
        return step(video) if video.status == "ok" else video
    except BadVideo as error:
        return video.failed(error)
