"""ffprobe: reads each video's header."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

from reelsift.jobs.handover import attempt, read_video_list, write_video_list
from reelsift.planning.plan import Plan
from reelsift.storage.layout import Job
from reelsift.video.probe import probe


def ffprobe(plan: Plan, job: Job, threads: int) -> None:
    videos = read_video_list(plan.layout.output(plan.needs(job)[0]))
    step = partial(probe, timeout_s=plan.settings.split.stall_seconds)
    with ThreadPoolExecutor(threads) as pool:
        write_video_list(plan.layout.output(job), pool.map(partial(attempt, step), videos))
