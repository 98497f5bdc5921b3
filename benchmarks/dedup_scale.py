"""De-duplication of very many made-up clips. One size: python -m benchmarks.dedup_scale CLIPS EQUAL FOLDER"""

import json
import os
import sys
import time
from pathlib import Path

import cv2
import numpy as np
import pandas as pd

from benchmarks.common import measure, table
from reelsift.config.settings import Dedup
from reelsift.dedup.groups import KEPT, find_duplicates
from reelsift.dedup.table import make_matcher
from reelsift.dedup.traces import CELLS, HEIGHT, WIDTH

DIMENSIONS, STEPS, FILMS, BLOCK = 768, 18, 50_000, 20_000
SCENE_CLIPS, COPIED_SHARE, CHECKED = 10, 0.1, 2000


def run(footage: Path, work: Path, sizes=((1_000_000, 0), (100_000, 50_000))) -> str:
    rows = []
    for clips, equal in sizes:
        usage = measure(
            [sys.executable, "-m", "benchmarks.dedup_scale", clips, equal, work],
            env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
        )
        found = json.loads(usage.output)
        label = f"{clips:,}" + (f", {equal:,} of them equal" if equal else "")
        rows.append(
            [
                label,
                f"{found['seconds']:.0f}",
                f"{usage.peak_mb / 1024:.1f}",
                f"{found['removed']:,}",
                f"{found['recall']:.1%}",
            ]
        )
    return table(["clips", "seconds", "peak memory, GB", "removed", "of an exact search's"], rows)


def made_up(clips: int, equal: int, folder: Path) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """Topics hold scenes and scenes hold clips, with the cosines of real embeddings: about 0.55 between unrelated
    clips, 0.8 to 0.9 within a scene and 0.92 to 0.99 between copies. Also returns which clip each one copies."""
    rng = np.random.default_rng(0)
    spectrum = (np.arange(DIMENSIONS, dtype=np.float32) + 10) ** -0.5
    spectrum /= np.linalg.norm(spectrum)

    def noise(count: int) -> np.ndarray:
        return rng.standard_normal((count, DIMENSIONS), np.float32) * spectrum

    def unit(vectors: np.ndarray) -> np.ndarray:
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    topics = 0.74 * unit(noise(1)) + 0.36 * noise(2000)
    distinct = int((clips - equal) * (1 - COPIED_SHARE))
    source = np.concatenate(
        [np.arange(distinct), rng.integers(distinct, size=clips - equal - distinct), np.zeros(equal, int)]
    )
    vectors, hashes = np.empty((clips, DIMENSIONS), np.float16), rng.integers(256, size=(clips, 24), dtype=np.uint8)
    for start in range(0, distinct, BLOCK):
        count = min(BLOCK, distinct - start)
        scenes = topics[(2000 * rng.random(BLOCK // SCENE_CLIPS) ** 2).astype(int)] + 0.42 * noise(BLOCK // SCENE_CLIPS)
        spread = rng.uniform(0.3, 0.47, (count, 1)).astype(np.float32)
        vectors[start : start + count] = unit(scenes.repeat(SCENE_CLIPS, axis=0)[:count] + spread * noise(count))
    for start in range(distinct, clips, BLOCK):
        copied = source[start : start + BLOCK]
        spread = rng.uniform(0.14, 0.42, (len(copied), 1)).astype(np.float32)
        vectors[start : start + BLOCK] = unit(vectors[copied] + spread * noise(len(copied)))
        hashes[start : start + BLOCK : 2] = hashes[copied[::2]]

    # The clips of a scene share a backdrop, so that most pairs have to be compared in full.
    def smooth(count: int) -> np.ndarray:
        coarse = rng.normal(size=(count * HEIGHT // 3, WIDTH // 4)).astype(np.float32)
        return cv2.resize(coarse, (WIDTH, count * HEIGHT)).reshape(count, CELLS)

    backdrops = 128 + 40 * smooth(FILMS // SCENE_CLIPS).repeat(SCENE_CLIPS * STEPS, axis=0)
    (backdrops + 14 * smooth(FILMS * STEPS)).clip(0, 255).astype(np.uint8).tofile(folder / "traces")
    clips_table = pd.DataFrame(
        {
            "frames_key": pd.RangeIndex(clips).astype("str"),
            "dhash": np.frombuffer(hashes.tobytes().hex().encode(), "S48").astype(str),
            "traces_file": pd.Categorical.from_codes(np.zeros(clips, int), [str(folder / "traces")]),
            "trace_offset": source % FILMS * STEPS * CELLS,
            "trace_steps": STEPS,
        }
    )
    return clips_table, vectors, source


def exact_recall(vectors: np.ndarray, source: np.ndarray, original: np.ndarray, min_cosine: float) -> float:
    """Of a sample of the copies: those that an exact search pairs with their source, and that we grouped with it."""
    copies = np.random.default_rng(1).choice(np.flatnonzero(source != np.arange(len(source))), CHECKED)
    cosines = np.vecdot(vectors[copies].astype(np.float32), vectors[source[copies]].astype(np.float32))
    copies = copies[cosines >= min_cosine]
    group = np.where(original == KEPT, np.arange(len(source)), original)
    return float((group[copies] == group[source[copies]]).mean())


if __name__ == "__main__":
    everything, all_vectors, sources = made_up(int(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3]))
    started = time.perf_counter()
    originals = find_duplicates(make_matcher(everything, all_vectors, 0, Dedup(), 2), np.arange(len(everything)))
    seconds = time.perf_counter() - started
    recall = exact_recall(all_vectors, sources, originals, Dedup().min_cosine)
    print(json.dumps({"seconds": seconds, "removed": int((originals != KEPT).sum()), "recall": recall}))
