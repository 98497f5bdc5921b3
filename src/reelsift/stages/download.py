"""download: makes sure that each source is at hand. A local file is read where it lies."""

import os
import stat
from pathlib import Path

from reelsift.errors import BadVideo
from reelsift.records import Video
from reelsift.sources.transfer.folders import DownloadFolder
from reelsift.stages.stage import Resources, Scope, Stage, Workload
from reelsift.storage.catalog import read_pack
from reelsift.storage.packs import Roster
from reelsift.storage.scans import write_video_list

DOWNLOAD_MEM_MB = 4000


def resources(workload: Workload) -> Resources:
    if workload.is_remote:  # It may have to wait for room.
        return Resources(mem_mb=DOWNLOAD_MEM_MB, minutes=workload.cluster.max_minutes, downloads=True)
    return Resources(minutes=10 + workload.videos / 60)


STAGE = Stage(name="download", scope=Scope.CPU_PACK, resources=resources, holds_downloads=True)


def run(pack_file: Path, roster: Roster, folder: DownloadFolder, *, videos_file: Path) -> None:
    pack = read_pack(pack_file)
    if pack.is_remote:
        write_video_list(videos_file, folder.bring(pack.videos))
    else:
        write_video_list(videos_file, (roster.located(video).after(_check_local_file) for video in pack.videos))


def _check_local_file(video: Video) -> Video:
    try:
        status = Path(video.source).stat()
    except OSError as error:
        # A link that was already broken when it was listed gets a new id once it is mended.
        raise BadVideo(f"unreadable: {error.strerror}", retry=video.size_bytes != 0) from None
    if not stat.S_ISREG(status.st_mode):
        raise BadVideo("not a video: not a regular file")
    if not os.access(video.source, os.R_OK):
        raise BadVideo("unreadable: Permission denied", retry=True)
    if status.st_size == 0:
        raise BadVideo("empty: the file has no bytes", retry=video.size_bytes != 0)
    return video
