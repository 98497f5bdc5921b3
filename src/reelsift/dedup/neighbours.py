"""Near neighbours among unit vectors, through FAISS: exact for few, and cell by cell for many."""

import math
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import faiss
import numpy as np
from numpy.typing import NDArray

from reelsift.dedup.traces import Indices
from reelsift.gpu import refuse_to_crawl

Floats = NDArray[np.float32]
Rows = Callable[[Indices], Floats]  # Vectors are kept small, and widened a block at a time.

NEIGHBOURS = 6
EXACT_UP_TO = 20_000
CELLS_PROBED = 6
LARGEST_CELL = 8192  # Beyond it only the best ranked are compared with, so a crowd never costs its square.
BLOCK = 32_768


def near_pairs(rows: Rows, clips: Indices, min_cosine: float, asking: Indices | None = None) -> tuple[Indices, Indices]:
    """Pairs of `clips` (ascending) that are near each other, and the clips that may have more neighbours than that.

    With `asking`, only the neighbours of those clips are looked for.
    """
    is_asking = np.ones(len(clips), bool) if asking is None else np.isin(clips, asking)
    cosines = np.full((len(clips), NEIGHBOURS + 1), -np.inf, np.float32)  # Each clip finds itself too.
    found = np.full(cosines.shape, -1, np.int32)
    for members, nearby in _cells(rows, clips):
        askers = nearby[is_asking[nearby]]
        among = rows(clips[members])
        for start in range(0, len(askers), BLOCK):
            block = askers[start : start + BLOCK]
            new_cosines, new_found = _search(rows(clips[block]), among, min(NEIGHBOURS + 1, len(members)))
            if (hit := new_cosines[:, 0] >= min_cosine).any():
                both = np.hstack([cosines[block[hit]], new_cosines[hit]])
                best = np.argsort(-both, axis=1, kind="stable")[:, : NEIGHBOURS + 1]
                cosines[block[hit]] = np.take_along_axis(both, best, 1)
                found[block[hit]] = np.take_along_axis(np.hstack([found[block[hit]], members[new_found[hit]]]), best, 1)
    asker, place = np.nonzero(cosines >= min_cosine)
    pairs = np.stack([clips[asker], clips[found[asker, place]]], axis=1)
    return pairs[pairs[:, 0] != pairs[:, 1]], clips[cosines[:, -1] >= min_cosine]


def _cells(rows: Rows, clips: Indices) -> Iterator[tuple[Indices, Indices]]:
    """Positions in `clips`: each cell's members, and those near enough to the cell to look in it."""
    if len(clips) <= EXACT_UP_TO:
        yield np.arange(len(clips)), np.arange(len(clips))
        return
    count = round(2 * math.sqrt(len(clips)))
    sample = rows(clips[np.linspace(0, len(clips) - 1, 40 * count).astype(np.intp)])
    clustering = faiss.Kmeans(sample.shape[1], count, niter=6, spherical=True, seed=0, gpu=_gpu() is not None)
    clustering.train(sample)
    blocks = (rows(clips[start : start + BLOCK]) for start in range(0, len(clips), BLOCK))
    nearest = np.vstack([_search(block, clustering.centroids, CELLS_PROBED)[1].astype(np.int16) for block in blocks])
    by_cell = np.argsort(nearest.ravel(), kind="stable")
    for entries in np.split(by_cell, np.cumsum(np.bincount(nearest.ravel()))[:-1]):
        askers, rank = np.divmod(entries, CELLS_PROBED)
        if len(members := askers[rank == 0][:LARGEST_CELL]):
            yield members, askers


def _search(queries: Floats, among: Floats, count: int) -> tuple[Floats, Indices]:
    if (gpu := _gpu()) is not None:
        return faiss.knn_gpu(gpu, queries, among, count, metric=faiss.METRIC_INNER_PRODUCT)
    return faiss.knn(queries, among, count, metric=faiss.METRIC_INNER_PRODUCT)


@cache
def _gpu() -> Any:
    if faiss.get_num_gpus():
        return faiss.StandardGpuResources()
    refuse_to_crawl("FAISS sees no device; faiss-cpu may have been installed over faiss-gpu")
    return None
