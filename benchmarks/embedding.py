"""Embedding from stored JPEGs, on the GPU if there is one."""

import os
import time
from itertools import cycle, islice
from pathlib import Path

from benchmarks.common import NO_MODELS, reelsift_run, table
from reelsift.config.load import MAIN
from reelsift.jobs.candidates import measured_clips
from reelsift.models.hub import model_folder
from reelsift.planning.plan import latest_run
from reelsift.storage.scans import read_stills


def run(footage: Path, work: Path) -> str:
    from reelsift.models.embedder import Embedder

    reelsift_run([footage], work / "embedding", NO_MODELS)
    plan, _ = latest_run(work / "embedding")
    clips = list(measured_clips(plan, MAIN, plan.packs).itertuples())
    cores = len(os.sched_getaffinity(0))
    embedder = Embedder(model_folder(plan.settings.embed.model), cores)
    count = 20_000 if embedder.device == "cuda" else 44
    batches = embedder.embed_clips((read_stills(clip), (0, 0, 1, 1)) for clip in islice(cycle(clips), count))
    next(batches)  # Warms the kernels up.
    started = time.perf_counter()
    frames = sum(batch.shape[0] * batch.shape[1] for batch in batches)
    return table(
        ["device", "cores", "frames a second"],
        [[embedder.device, cores, f"{frames / (time.perf_counter() - started):.0f}"]],
    )
