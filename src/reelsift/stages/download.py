"""download: makes sure that each source is at hand. A local file is read where it lies."""

import os
import stat
from pathlib import Path

from reelsift.errors import BadVideo
from reelsift.jobs.downloads import bring
from reelsift.jobs.handover import attempt, write_video_list
from reelsift.planning.catalog import read_pack
from reelsift.planning.plan import Plan
from reelsift.records import Video
from reelsift.storage.layout import Job


def download(plan: Plan, job: Job, threads: int) -> None:
    pack = read_pack(plan.layout, job.video)
    if pack.is_remote:
        write_video_list(plan.layout.output(job), bring(plan, job, pack.videos))
    else:
        write_video_list(plan.layout.output(job), (attempt(_check_local_file, video) for video in pack.videos))


def _check_local_file(video: Video) -> Video:
    try:
        now = Path(video.source).stat()
    except OSError as error:
        # A link that was already broken when listed comes back as a changed file, once it is mended.
        raise BadVideo(f"unreadable: {error.strerror}", retry=video.mtime_ns != 0) from None
    if not stat.S_ISREG(now.st_mode):
        raise BadVideo("not a video: not a regular file")
    if not os.access(video.source, os.R_OK):
        raise BadVideo("unreadable: Permission denied", retry=True)
    if now.st_size == 0:
        raise BadVideo("empty: the file has no bytes")
    return video
