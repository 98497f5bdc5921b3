"""Embedding from stored JPEGs, on the GPU if there is one."""

import os
import time
from itertools import cycle, islice
from pathlib import Path

from benchmarks.common import NO_MODELS, reelsift_run, table
from reelsift.models.hub import model_folder
from reelsift.video.stored_clip import read_clips
from reelsift.workflow.latest import latest_results


def run(footage: Path, work: Path) -> str:
    from reelsift.models.embedder import Embedder

    reelsift_run([footage], work / "embedding", NO_MODELS)
    results = latest_results(work / "embedding")
    clips = [clip for pack in results.packs for clip in read_clips(pack.clips, pack.frames)]
    cores = len(os.sched_getaffinity(0))
    embedder = Embedder(model_folder(results.settings.embed.model), cores)
    count = 20_000 if embedder.device == "cuda" else 44
    batches = embedder.embed_clips((clip.jpegs, (0, 0, 1, 1)) for clip in islice(cycle(clips), count))
    next(batches)  # Warms the kernels up.
    started = time.perf_counter()
    frames = sum(batch.shape[0] * batch.shape[1] for batch in batches)
    return table(
        ["device", "cores", "frames a second"],
        [[embedder.device, cores, f"{frames / (time.perf_counter() - started):.0f}"]],
    )
