"""split: decodes each video of a pack once. A finished video is put aside at once, so a killed job resumes."""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import cv2
import pyarrow.parquet as pq

from reelsift.config.settings import Settings
from reelsift.errors import BadVideo
from reelsift.records import Video
from reelsift.selection.videos import video_filter_reason
from reelsift.stages import ffprobe
from reelsift.stages.stage import Resources, Scope, Stage, Workload
from reelsift.storage.files import atomic, read_cached_json, size_on_disk, write_json
from reelsift.storage.packs import Roster
from reelsift.storage.scans import SCAN_SCHEMA, read_video_list
from reelsift.storage.tables import is_whole_table, printable, side_file_note, stamped, table_of
from reelsift.video.container import survey
from reelsift.video.identity import unchanged
from reelsift.video.isolation import run_isolated
from reelsift.video.probe import TRUSTED_HEADERS
from reelsift.video.scan import Scan, scan

CLIPS_PER_ROW_GROUP = 1000
FULL_HD = 1920 * 1080
SLOWEST_PIXELS_PER_SECOND = 40 * FULL_HD  # A tenth of what one current core decodes.


def _resources(workload: Workload) -> Resources:
    videos = [video for path in workload.inputs for video in read_video_list(path)]
    on_gpu = workload.settings.split.decoder == "nvdec"
    threads = workload.cluster.gpu_threads if on_gpu else workload.cluster.cpu_threads
    largest_picture = max(map(_pixels, videos), default=0)
    per_thread_mb = 250 + 150 * largest_picture // FULL_HD + 500 * on_gpu
    side_by_side = min(threads, max(2, len(videos)))
    return Resources(
        threads=threads,
        mem_mb=1000 + threads * per_thread_mb,
        minutes=10 + sum(map(_slowest_decode_seconds, videos)) / 60 / side_by_side,
        gpu=on_gpu,
        local_cores="share",
    )


def _pixels(video: Video) -> int:
    return (video.width or 0) * (video.height or 0)


def _slowest_decode_seconds(video: Video) -> float:
    """A header may give no length or an absurd rate; the size in bytes then stands in."""
    frames = min(video.fps or 30, 120) * (video.duration_s or 0)
    return max((_pixels(video) + FULL_HD / 10) * frames / SLOWEST_PIXELS_PER_SECOND, video.size_bytes / 1e6)


STAGE = Stage(
    name="split",
    version=3,
    scope=Scope.CPU_PACK,
    follows=(ffprobe.STAGE,),
    depends_on=lambda settings: (settings.split.model_dump(exclude={"stall_seconds"}), settings.clips.model_dump()),
    columns=SCAN_SCHEMA.to_string(truncate_metadata=False),
    resources=_resources,
    ending="parquet",
    is_whole=lambda scans, layout: is_whole_table(scans, side_file=scans.with_suffix(".frames")),
)


def run(
    probed_file: Path, roster: Roster, experiments: list[Settings], threads: int, *, scans_file: Path, frames_file: Path
) -> list[Video]:
    """The experiments differ at most in their bounds on videos. Returns the videos that gave a clip."""
    cv2.setNumThreads(1)
    videos = [roster.located(video) for video in read_video_list(probed_file)]
    parts = scans_file.with_suffix(".parts")
    to_do = [video for video in videos if video.status == "ok" and not _finished_part(parts, video)]
    to_do.sort(key=lambda video: -video.size_bytes)
    total_bytes = sum(video.size_bytes for video in to_do)

    def work(video: Video) -> None:
        # Whole videos side by side cost least; one that outweighs the rest gets threads of its own.
        share = max(1, round(threads * video.size_bytes / total_bytes))
        with atomic(parts / f"{video.video_id}.frames") as draft, draft.open("wb") as pictures:
            result = _scan_if_wanted(video, experiments, video.video_id in roster.reference, pictures, share, parts)
        _put_aside(parts, result)

    for video, cause in run_isolated(work, to_do, threads, experiments[0].split.stall_seconds):
        _put_aside(parts, Scan(video.failed(cause), [], []))
    with_clips = _gather(videos, parts, scans_file, frames_file)
    shutil.rmtree(parts, ignore_errors=True)
    return with_clips


def _scan_if_wanted(
    video: Video, experiments: list[Settings], is_reference: bool, pictures: IO[bytes], threads: int, scratch: Path
) -> Scan:
    def filter_reason(video: Video) -> str:
        reasons = [video_filter_reason(video, settings.videos) for settings in experiments]
        return reasons[0] if all(reasons) and not is_reference else ""

    try:
        unchanged(video)
        if filter_reason(video) and video.container != TRUSTED_HEADERS:
            found = survey(video)
            if found.duration_s:
                video = replace(video, duration_s=found.duration_s, fps=found.frames / found.duration_s)
        if reason := filter_reason(video):
            return Scan(replace(video, status="filtered", reason=reason), [], [])
        return scan(video, experiments[0], pictures, threads, scratch)
    except BadVideo as error:
        return Scan(video.failed(error), [], [])


def _put_aside(parts: Path, result: Scan) -> None:
    clips = [{**vars(clip), "motion": vars(clip.motion)} for clip in result.clips]
    row = {**vars(result.video), "shots": [vars(shot) for shot in result.shots], "clips": clips}
    write_json(parts / f"{result.video.video_id}.json", row)


def _finished_part(parts: Path, video: Video) -> dict[str, Any] | None:
    """The video's row, if it was put aside and its pictures are whole."""
    row = read_cached_json(parts / f"{video.video_id}.json")
    if row and row["clips"]:
        picture_bytes = sum(sum(clip["still_sizes"]) + clip["strip_size"] for clip in row["clips"])
        return row if size_on_disk(parts / f"{video.video_id}.frames") == picture_bytes else None
    return row


def _gather(videos: list[Video], parts: Path, scans_file: Path, frames_file: Path) -> list[Video]:
    with_clips = []
    # The table is renamed into place last: it is what says that the job is done.
    with (
        atomic(scans_file) as table_draft,
        pq.ParquetWriter(table_draft, stamped(SCAN_SCHEMA), compression="zstd") as table,
        atomic(frames_file) as pictures_draft,
        pictures_draft.open("wb") as pictures,
    ):
        rows, clips = [], 0
        for video in videos:
            row = _finished_part(parts, video) if video.status == "ok" else {**vars(video), "shots": [], "clips": []}
            if row is None:
                raise FileNotFoundError(f"the result of {video.source} was deleted from {parts} during the job")
            if row["clips"]:
                with_clips.append(video)
                with (parts / f"{video.video_id}.frames").open("rb") as part:
                    shutil.copyfileobj(part, pictures)
            rows.append({name: printable(value) for name, value in row.items()})
            clips += len(row["clips"])
            if clips >= CLIPS_PER_ROW_GROUP or video is videos[-1]:
                table.write_table(table_of(rows, SCAN_SCHEMA))
                rows, clips = [], 0
        table.add_key_value_metadata(side_file_note(pictures.tell()))
    return with_clips
