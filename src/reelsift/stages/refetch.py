"""refetch: brings back those remote sources of a pack that sound or cut has to open, and no others."""

from reelsift.jobs.downloads import bring
from reelsift.jobs.handover import write_video_list
from reelsift.planning.plan import Plan
from reelsift.stages.cut import videos_to_cut
from reelsift.stages.sound import fetch_subtitles, videos_to_hear
from reelsift.storage.layout import Job


def refetch(plan: Plan, job: Job, threads: int) -> None:
    reader = plan.reader_of(job)
    if reader.stage == "sound":
        fetch_subtitles(plan, reader)
    videos = videos_to_cut(plan, reader) if reader.stage == "cut" else videos_to_hear(plan, reader)
    write_video_list(plan.layout.output(job), bring(plan, job, videos) if videos else [])
