"""The trial of FAISS: de-duplication's search for near pairs among vectors with planted copies."""

from collections.abc import Iterator
from importlib.util import find_spec

import numpy as np

from benchmarks.gpu.trial import CannotRun, Setup, TrialResult, timed

WIDTH = 768
MIN_COSINE = 0.85
LEAST_SHARED = 0.99  # The two devices draw different cells.


def faiss_search(setup: Setup) -> Iterator[TrialResult]:
    if not find_spec("faiss"):
        raise CannotRun("FAISS is not installed")
    from reelsift.dedup.neighbours import faiss

    if not (setup.small or faiss.get_num_gpus()):
        raise CannotRun("FAISS sees no GPU; scripts/install --cuda installs faiss-gpu")
    count = 200 if setup.small else 200_000
    vectors, found = _vectors(count), set()

    def search() -> int:
        found.update(_pairs(vectors))
        return count

    timing = timed(search)
    expected = setup.on_cpu(_pairs, vectors)
    shared = len(found & expected) / len(found | expected)
    yield TrialResult(
        f"FAISS, {count:,} clips", timing, "clips", f"{shared:.1%} of the pairs shared", shared > LEAST_SHARED
    )


def _vectors(count: int) -> np.ndarray:
    """The last tenth are noisy copies of the first."""
    vectors = np.random.default_rng(0).standard_normal((count, WIDTH), np.float32)
    copies = count // 10
    vectors[-copies:] = vectors[:copies] + 0.1 * vectors[-copies:]
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _pairs(vectors: np.ndarray) -> set[tuple[int, int]]:
    from reelsift.dedup.neighbours import near_pairs

    pairs, _ = near_pairs(lambda clips: vectors[clips], np.arange(len(vectors)), MIN_COSINE)
    return set(map(tuple, np.sort(pairs, axis=1).tolist()))
