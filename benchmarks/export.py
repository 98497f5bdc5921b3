"""Cutting, beside FFmpeg's bare encode of the same frames and PySceneDetect's splitter at the same settings."""

import io
import os
import subprocess
import time
from pathlib import Path

import av
from scenedetect import FrameTimecode
from scenedetect.output import split_video_ffmpeg

from benchmarks.common import table
from reelsift.config.settings import Settings
from reelsift.export.cutting.cutter import cut_video
from reelsift.export.records import Order
from reelsift.sources.expand import list_videos
from reelsift.video.probe import probe
from reelsift.video.scan import scan

FILES = ["sintel_trailer.mp4", "bbb_480p_30s.mp4", "skvideo_bigbuckbunny.mp4"]
MOST_CLIPS = 3
TURNS = 2
ENCODING = "-c:v libx264 -preset medium -crf 18 -c:a aac"


def ours(video, clips, folder: Path) -> None:
    orders = [Order(c.clip_id, c.start_frame, c.end_frame, c.start_s, c.end_s) for c in clips]
    for order, _, draft in cut_video(video, orders, Settings().export.cutting, folder, len(os.sched_getaffinity(0))):
        draft.rename(folder / f"{order.clip_id}.mp4")


def bare(video, clips, folder: Path) -> None:
    for clip in clips:
        seek = ["-ss", f"{max(0, clip.start_s - 0.001):.4f}", "-i", video.path]
        length = ["-t", f"{clip.end_s - clip.start_s:.4f}", "-frames:v", str(clip.end_frame - clip.start_frame)]
        command = ["ffmpeg", "-v", "error", "-nostdin", *seek, *length, *ENCODING.split()]
        subprocess.run([*command, folder / f"{clip.clip_id}.mp4"], check=True)


def pyscenedetect(video, clips, folder: Path) -> None:
    scenes = [(FrameTimecode(c.start_frame, video.fps), FrameTimecode(c.end_frame, video.fps)) for c in clips]
    if split_video_ffmpeg(video.path, scenes, output_dir=folder, arg_override=f"-map 0:v:0 -map 0:a? {ENCODING}"):
        raise RuntimeError("PySceneDetect's splitter failed")


def timed(method, video, clips, folder: Path) -> tuple[float, float]:
    folder.mkdir(parents=True)
    started, cpu_before = time.perf_counter(), sum(os.times()[:4])
    method(video, clips, folder)
    return time.perf_counter() - started, sum(os.times()[:4]) - cpu_before


def frames_in(path: Path) -> int:
    with av.open(str(path)) as file:
        return sum(1 for _ in file.decode(video=0))


def run(footage: Path, work: Path) -> str:
    rows = []
    for name in FILES:
        [listed] = list_videos([str(footage / name)], Settings()).videos.values()
        found = scan(probe(listed, 60), Settings(), io.BytesIO())
        clips, timings = found.clips[:MOST_CLIPS], {}
        counts = [clip.end_frame - clip.start_frame for clip in clips]
        for method in bare, pyscenedetect, ours:
            folders = [work / name / method.__name__ / str(turn) for turn in range(TURNS)]
            wall_s, cpu_s = timings[method] = min(timed(method, found.video, clips, folder) for folder in folders)
            files = sorted(folders[0].iterdir())
            right = sum(frames_in(path) == count for path, count in zip(files, counts, strict=True))
            label = {bare: "FFmpeg alone", pyscenedetect: "PySceneDetect", ours: "reelsift"}[method]
            shares = f"{wall_s / timings[bare][0]:.2f}", f"{cpu_s / timings[bare][1]:.2f}"
            rows.append([f"{name}, {found.video.height}p", label, f"{wall_s:.1f}", *shares, f"{right} of {len(clips)}"])
    return table(["video", "cutter", "seconds", "against FFmpeg", "the same in CPU time", "right frame counts"], rows)
