"""ffprobe: reads each video's header."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from reelsift.config.settings import Settings
from reelsift.records import Video
from reelsift.stages import download
from reelsift.stages.stage import Resources, Scope, Stage, Workload
from reelsift.storage.packs import Roster
from reelsift.storage.scans import VIDEO_SCHEMA, read_video_list, write_video_list
from reelsift.video.identity import unchanged
from reelsift.video.probe import probe


def _resources(workload: Workload) -> Resources:
    threads = min(workload.videos, workload.cluster.cpu_threads)
    return Resources(threads=threads, minutes=10 + workload.videos / 60, local_cores="share")


STAGE = Stage(
    name="ffprobe",
    scope=Scope.CPU_PACK,
    follows=(download.STAGE,),
    columns=VIDEO_SCHEMA.names,
    resources=_resources,
    holds_downloads=True,
)


def run(videos_file: Path, roster: Roster, settings: Settings, threads: int, *, probed_file: Path) -> None:
    def probed(video: Video) -> Video:
        return roster.located(video).after(lambda located: probe(unchanged(located), settings.split.stall_seconds))

    with ThreadPoolExecutor(threads) as pool:
        write_video_list(probed_file, pool.map(probed, read_video_list(videos_file)))
