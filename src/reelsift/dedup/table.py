"""De-duplication of a table of clips."""

from functools import partial

import cv2
import faiss
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from reelsift.config.settings import Dedup
from reelsift.dedup.compare import are_duplicates
from reelsift.dedup.groups import Matcher
from reelsift.dedup.neighbours import Floats, Rows
from reelsift.dedup.traces import Indices, Traces

COLUMNS = ["clip_id", "video_id", "frames_key", "dhash", "traces_file", "trace_offset", "trace_steps"]
HASH_BITS = 192


def make_matcher(
    clips: pd.DataFrame, vectors: NDArray[np.float16] | None, references: int, settings: Dedup, threads: int
) -> Matcher:
    """`clips` has COLUMNS and is ordered best first, and `vectors` has a row for each."""
    faiss.omp_set_num_threads(threads)
    hashes = np.frombuffer(bytes.fromhex("".join(clips["dhash"])), np.uint8).reshape(-1, HASH_BITS // 8)

    def hash_rows(which: Indices) -> Floats:
        # As signs, bits make unit vectors whose cosine falls evenly with the Hamming distance.
        return (np.unpackbits(hashes[which], axis=1) - np.float32(0.5)) * np.float32(2 / HASH_BITS**0.5)

    searches: list[tuple[Rows, float]] = [(hash_rows, 1 - (3 * settings.max_hash_distance + 0.5) * 2 / HASH_BITS)]
    if vectors is not None:
        searches.append((partial(_widened, vectors), settings.min_cosine))
    codes, _ = pd.factorize(clips["frames_key"])
    copy_of = np.unique(codes, return_index=True)[1][codes]
    confirm = partial(are_duplicates, traces_of(clips), min_likeness=settings.min_likeness, threads=threads)
    return Matcher(searches, confirm, copy_of, references)


def traces_of(clips: pd.DataFrame) -> Traces:
    file_of, files = pd.factorize(clips["traces_file"])
    return Traces(list(files), file_of, clips["trace_offset"].to_numpy(), clips["trace_steps"].to_numpy())


def _widened(vectors: NDArray[np.float16], which: Indices) -> Floats:
    # OpenCV converts with the processor's own instruction, many times faster than NumPy.
    return np.asarray(cv2.multiply(vectors[which], 1.0, dtype=cv2.CV_32F), np.float32)
