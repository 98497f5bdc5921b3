"""What a job asks of the scheduler. Sizes come from the job's inputs, and grow with each attempt."""

import math
from dataclasses import dataclass, replace
from importlib import metadata

from reelsift.jobs.asking import unanswered
from reelsift.jobs.handover import read_video_list
from reelsift.jobs.measuring import MEASURING, Workload, workload
from reelsift.jobs.weights import fetch_job, measures_in
from reelsift.measures import registry
from reelsift.planning.plan import MODEL_STAGES, Plan
from reelsift.records import Video
from reelsift.storage.layout import Job
from reelsift.storage.tables import count_rows

FULL_HD = 1920 * 1080
SLOWEST_PIXELS_PER_SECOND = 40 * FULL_HD  # A tenth of what one current core decodes.
SECONDS_PER_CLIP = {"embed": 0.05, "builtin": 0.05, "ollama": 5, "openai": 2}
GPU_DEDUP_CLIPS = 2_000_000


@dataclass(frozen=True)
class Request:
    threads: int = 1
    mem_mb: int = 1000
    minutes: float = 10
    gpu: bool = False
    downloads: bool = False


def request(plan: Plan, job: Job, attempt: int, has_inputs: bool) -> Request:
    """Asked again when the job's inputs exist; until then it is a guess that only a dry run shows."""
    first = _first_request(plan, job, has_inputs)
    minutes = min(math.ceil(first.minutes) * 2 ** (attempt - 1), plan.settings.cluster.max_minutes)
    return replace(first, mem_mb=first.mem_mb * attempt, minutes=minutes)


def downloads(plan: Plan, job: Job) -> bool:
    return job.stage in ("download", "refetch") and plan.packs_of(job)[0].is_remote


def local_threads(plan: Plan, job: Job, cores: int) -> int:
    """On one machine a job with a model takes every core, so that only one model is in memory at a time."""
    if job.stage in registry.STAGES:
        return cores if fetch_job(plan, job) or any(not m.server for m in measures_in(plan, job)) else 1
    if job.stage in (*MODEL_STAGES, "recaption"):
        return cores if fetch_job(plan, job) else 1
    if job.stage in ("ffprobe", "split", "cut"):
        return max(min(cores, plan.settings.cluster.cpu_threads), cores // len(plan.packs))
    return cores if job.stage in ("dedup", "evaluate") else 1


def _first_request(plan: Plan, job: Job, has_inputs: bool) -> Request:
    cluster = plan.settings.cluster
    if job.stage == "fetch":
        return Request(mem_mb=2000, minutes=120)
    if downloads(plan, job):  # It may have to wait for room.
        return Request(mem_mb=4000, minutes=cluster.max_minutes, downloads=True)
    if job.stage == "evaluate":
        own = plan.settings_of(job).evaluation
        return Request(own.threads, own.mem_mb, own.minutes, own.gpu)
    if job.stage in ("download", "ffprobe"):
        videos = plan.packs_of(job)[0].videos
        return Request(
            threads=min(videos, cluster.cpu_threads) if job.stage == "ffprobe" else 1, minutes=10 + videos / 60
        )
    if job.stage == "split":
        probed = read_video_list(plan.layout.output(plan.needs(job)[0])) if has_inputs else []
        return _split_request(plan, job, probed)
    if job.stage == "cut":  # A job that runs out of time keeps the clips that it has finished.
        on_gpu = plan.settings_of(job).export.encoder == "nvenc"
        threads = cluster.gpu_threads if on_gpu else cluster.cpu_threads
        return Request(threads, 2000 + 1000 * threads, 30 + plan.packs_of(job)[0].size_bytes / 3e6 / threads, on_gpu)
    if job.stage == "export":
        scores = [plan.layout.output(score) for score in plan.jobs("score", plan.experiments_of(job))]
        clips = sum(map(count_rows, scores)) if has_inputs else 0
        return Request(mem_mb=2000 + clips // 100, minutes=20 + clips / 1000)
    if job.stage in ("report", "compare"):
        clips = sum(count_rows(plan.layout.results(name) / "clips.parquet") for name in plan.variants if has_inputs)
        return Request(mem_mb=2000 + clips // len(plan.variants) // 150, minutes=10 + clips / 1e6)
    if job.stage == "score":
        pictures = plan.layout.output(plan.needs(job)[0], "frames")
        size_mb = pictures.stat().st_size / 1e6 if pictures.exists() else 0
        return Request(mem_mb=1000 + int(size_mb / 4), minutes=10 + size_mb / 100)
    clips = sum(count_rows(plan.layout.output(n)) for n in plan.needs(job) if n.stage == "score") if has_inputs else 0
    if job.stage in MEASURING:
        guess = Workload(loads_model=fetch_job(plan, job) is not None, computes=True)
        return _measures_request(plan, clips, workload(plan, job) if has_inputs else guess)
    if job.stage in MODEL_STAGES:
        return _model_request(plan, job, clips, len(unanswered(plan, job)) if has_inputs else None)
    if job.stage == "dedup":
        on_gpu = clips >= GPU_DEDUP_CLIPS and _has_faiss_gpu()
        return Request(
            cluster.gpu_threads if on_gpu else cluster.cpu_threads, 2000 + clips // 250, 15 + clips / 3e4, on_gpu
        )
    return Request(mem_mb=2000 + clips // 300, minutes=10 + clips / 2e5)


def _split_request(plan: Plan, job: Job, videos: list[Video]) -> Request:
    on_gpu = plan.settings_of(job).split.decoder == "nvdec"
    threads = plan.settings.cluster.gpu_threads if on_gpu else plan.settings.cluster.cpu_threads
    areas = [(video.width or 0) * (video.height or 0) for video in videos]
    # A header may give no length or an absurd rate; the size in bytes then stands in.
    seconds = sum(
        max(
            (area + FULL_HD / 10) * min(v.fps or 30, 120) * (v.duration_s or 0) / SLOWEST_PIXELS_PER_SECOND,
            v.size_bytes / 1e6,
        )
        for area, v in zip(areas, videos, strict=True)
    )
    per_thread_mb = 250 + 150 * max(areas, default=0) // FULL_HD + 500 * on_gpu
    return Request(
        threads, 1000 + threads * per_thread_mb, 10 + seconds / 60 / min(threads, max(2, len(videos))), on_gpu
    )


def _model_request(plan: Plan, job: Job, clips: int, questions: int | None) -> Request:
    table_mb = 1500 + clips // 200
    if questions == 0:
        return Request(mem_mb=table_mb)
    kind = "embed" if job.stage == "embed" else plan.settings_of(job).review.backend
    minutes = 20 + (questions or 0) * SECONDS_PER_CLIP[kind] / 60
    if fetch_job(plan, job) is None:
        return Request(mem_mb=table_mb, minutes=minutes)
    model_mb = 6000 if kind in ("embed", "builtin") else 24000
    return Request(plan.settings.cluster.gpu_threads, table_mb + model_mb, minutes, gpu=True)


def _measures_request(plan: Plan, clips: int, work: Workload) -> Request:
    cluster, on_gpu = plan.settings.cluster, work.loads_model or work.starts_server
    threads = cluster.gpu_threads if on_gpu else cluster.cpu_threads if work.computes else 1
    model_mb = 24000 if work.starts_server else 8000 if work.loads_model else 1000 * work.computes
    return Request(threads, 1500 + clips // 200 + model_mb, 20 + work.seconds / 60, on_gpu)


def _has_faiss_gpu() -> bool:
    return any(metadata.distributions(name="faiss-gpu"))
