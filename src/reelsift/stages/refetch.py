"""refetch: brings back those remote sources of a pack that sound or cut has to open, and no others."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from reelsift.addresses import shown
from reelsift.errors import ReelsiftError
from reelsift.records import Video
from reelsift.sources.transfer.folders import DownloadFolder
from reelsift.stages import download
from reelsift.stages.stage import Scope, Stage
from reelsift.storage.files import atomic, read_json
from reelsift.storage.layout import Layout
from reelsift.storage.scans import read_video_list, write_video_list

STAGE = Stage(name="refetch", scope=Scope.CPU_PACK, resources=download.resources)


def run(wanted_file: Path, folder: DownloadFolder, *, videos_file: Path) -> None:
    fetch_subtitles(read_json(wanted_file)["subtitle_urls"], folder.layout)
    videos = read_video_list(wanted_file)
    write_video_list(videos_file, folder.bring(videos) if videos else [])


def fetch_subtitles(urls: Iterable[str], layout: Layout) -> None:
    """After a passing fault there is no file, and the next run tries again."""
    from reelsift.network.faults import PassingFault
    from reelsift.network.web import read_small_file

    for url in (url for url in urls if not layout.subtitles(url).exists()):
        with suppress(PassingFault), atomic(layout.subtitles(url)) as draft:
            try:
                draft.write_bytes(read_small_file(url))
            except ReelsiftError as error:  # It counts as a video without subtitles.
                print(f"no subtitles at {shown(url)}: {error}", flush=True)
                draft.touch()


def at_hand(videos: list[Video], refetched_files: list[Path]) -> list[Video]:
    """For a job that reads sources again: each with a `path` that can be opened, or failed with the cause."""
    brought = {video.video_id: video for path in refetched_files for video in read_video_list(path)}
    return [
        brought.get(video.video_id) or replace(video, status="failed", reason="not fetched yet", retry=True)
        if video.copy
        else video
        for video in videos
    ]
