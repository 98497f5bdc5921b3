"""sound: the audio and the subtitles of the clips that dedup left."""

from collections.abc import Iterator
from contextlib import suppress

import pandas as pd

from reelsift.addresses import shown
from reelsift.errors import ReelsiftError
from reelsift.jobs import candidates
from reelsift.jobs.downloads import release
from reelsift.jobs.measuring import steps
from reelsift.jobs.workbench import take_measures
from reelsift.measures.subtitles import first_url
from reelsift.models.hub import download
from reelsift.network import PassingFault
from reelsift.planning.plan import Plan
from reelsift.records import Video
from reelsift.storage.files import atomic
from reelsift.storage.layout import Job


def sound(plan: Plan, job: Job, threads: int) -> None:
    if not plan.refetch_for(job):
        fetch_subtitles(plan, job)
    take_measures(plan, job, threads)
    release(plan, job)


def videos_to_hear(plan: Plan, job: Job) -> list[Video]:
    """The videos that the job will open."""
    ids = {video_id for clips in _unanswered(plan, job, "sound") for video_id in clips["video_id"]}
    videos = candidates.videos_of(plan, plan.experiments_of(job)[0], plan.packs_of(job)[0])
    return [video for video in videos if video.video_id in ids and video.has_audio]


def fetch_subtitles(plan: Plan, job: Job) -> None:
    """After a passing fault there is no file, and the next run tries again."""
    for url in {url for clips in _unanswered(plan, job, "subtitles") for url in first_url(clips).dropna()}:
        if not (path := plan.layout.subtitles(url)).exists():
            with suppress(PassingFault), atomic(path) as draft:
                try:
                    draft.write_bytes(download(url))
                except ReelsiftError as error:  # Like a video without subtitles.
                    print(f"no subtitles at {shown(url)}: {error}", flush=True)
                    draft.touch()


def _unanswered(plan: Plan, job: Job, measure: str) -> Iterator[pd.DataFrame]:
    return (step.unanswered for step in steps(plan, job, has_run=False) if step.measure.name == measure)
