"""Whether two clips show the same footage: lined up in space and time, they must look alike and move alike.

Embeddings cannot tell a copy from another shot of the same scene, or from the next piece of a long take.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
from numpy.typing import NDArray

from reelsift.dedup.traces import CELLS, HEIGHT, WIDTH, Indices, Traces, resampling

Floats = NDArray[np.float32]

COLUMNS, ROWS = 14, 7
SUBTITLES = 0.8  # What lies below this share of the height is left out.
# The part of one clip that the other may show: size, then place from 0 (left, top) to 1.
CROPS = [(0.9, 0.5, 0.5), (0.8, 0.5, 0.5), (0.8, 0, 0), (0.8, 1, 0), (0.8, 0, 1), (0.8, 1, 1)]
WHOLE = (1, 0, 0)
VIEWS = [WHOLE, *CROPS]
# Which view each clip is seen through: at most one of the two is cropped.
PAIRINGS = np.array([(0, 0), *((n, 0) for n in range(1, len(VIEWS))), *((0, n) for n in range(1, len(VIEWS)))])
OVERLAY_CELLS = 8  # The cells that differ most may hold a logo.
ROUGHLY_ALIKE = 0.6
LEAST_OVERLAP = 0.6  # Of the shorter clip.
LEAST_ACTION = 0.4  # Of that clip's change, within the overlap.
CHANGE_STEPS = 2
MOVES_ALIKE = 0.75
UNCHANGING = 0.6  # Grey levels.
PAIRS_AT_ONCE = 512


def are_duplicates(traces: Traces, pairs: Indices, min_likeness: float, threads: int) -> NDArray[np.bool_]:
    likeness, moves_alike = compare(traces, pairs, threads)
    return (likeness >= min_likeness) & (moves_alike >= MOVES_ALIKE)


def compare(traces: Traces, pairs: Indices, threads: int) -> Floats:
    """For each pair, how well the frames correlate, and how well their changes do."""
    # Pairs of like lengths go together, so that little is padding.
    order = np.lexsort(traces.steps[pairs].T // 6)
    batches = [order[start : start + PAIRS_AT_ONCE] for start in range(0, len(order), PAIRS_AT_ONCE)]
    result = np.zeros((2, len(pairs)), np.float32)
    with ThreadPoolExecutor(threads) as pool:
        for batch, found in zip(batches, pool.map(lambda batch: _compare(traces, pairs[batch]), batches), strict=True):
            result[:, batch] = found
    return result


def _compare(traces: Traces, pairs: Indices) -> Floats:
    steps = traces.steps[pairs]
    films = [traces.read(clips) for clips in pairs.T]
    means = [
        f.sum(axis=1, dtype=np.uint16) / s[:, None].astype(np.float32) for f, s in zip(films, steps.T, strict=True)
    ]
    views, is_flipped, roughly = _best_view(*means)
    result = np.zeros((2, len(pairs)), np.float32)
    if len(close := np.flatnonzero(roughly >= ROUGHLY_ALIKE)):
        first, second = (_through(films[side][close], views[close, side]) for side in (0, 1))
        second[is_flipped[close]] = _flip(second[is_flipped[close]])
        result[:, close] = _best_lag(first, second, steps[close])
    return result


@cache
def _view_matrices() -> Floats:
    """Shaped (views, cells in, cells out)."""

    def matrix(size: float, x: float, y: float) -> Floats:
        left, top = x * (1 - size), y * (1 - size)
        rows = resampling(HEIGHT, ROWS, top, top + size * SUBTITLES)
        return np.kron(rows, resampling(WIDTH, COLUMNS, left, left + size)).T.astype(np.float32)

    return np.ascontiguousarray([matrix(*view) for view in VIEWS])


def _best_view(first: Floats, second: Floats) -> tuple[Indices, NDArray[np.bool_], Floats]:
    """From the clips' average pictures: their views, whether one is mirrored, and how well they then correlate."""
    a, b = (_standardised(mean @ _view_matrices(), 3) for mean in (first, second))
    fits = np.stack([np.vecdot(a[i], other[j]) for other in (b, _flip(b)) for i, j in PAIRINGS]) / a.shape[-1]
    fits[0] += 0.01  # A plain copy is the likeliest.
    best = fits.argmax(axis=0)
    return PAIRINGS[best % len(PAIRINGS)], best >= len(PAIRINGS), fits.max(axis=0)


def _through(films: NDArray[np.uint8], view: Indices) -> Floats:
    seen = np.empty((*films.shape[:2], ROWS * COLUMNS), np.float32)
    for index in np.unique(view):
        chosen = films[view == index]
        flat = chosen.reshape(-1, CELLS).astype(np.float32) @ _view_matrices()[index]
        seen[view == index] = flat.reshape(*chosen.shape[:2], -1)
    return seen


def _best_lag(first: Floats, second: Floats, steps: Indices) -> Floats:
    has_a, has_b = (
        np.arange(film.shape[1]) < count[:, None] for film, count in zip((first, second), steps.T, strict=True)
    )
    has_a, has_b = has_a.astype(np.float32), has_b.astype(np.float32)
    overlap = _diagonal_sums(has_a[:, :, None] * has_b[:, None, :])

    misfit = np.abs(_standardised(first.sum(axis=1)) - _standardised(second.sum(axis=1)))
    kept = (misfit <= np.partition(misfit, -OVERLAY_CELLS - 1, axis=1)[:, -OVERLAY_CELLS - 1, None]).astype(np.float32)
    a, b = (_unit_frames(film, kept) for film in (first, second))
    likeness = _diagonal_sums(a @ b.transpose(0, 2, 1)) / np.maximum(overlap, 1)

    moves_alike = _moves_alike(first, second, has_a, has_b)

    fit = np.where(overlap >= LEAST_OVERLAP * steps.min(axis=1, keepdims=True), likeness + 0.3 * moves_alike, -9)
    best = np.arange(len(fit)), fit.argmax(axis=1)
    return np.stack([likeness[best], moves_alike[best]])


def _moves_alike(first: Floats, second: Floats, has_a: Floats, has_b: Floats) -> Floats:
    """For each lag, how well the changes correlate: 1 if neither clip changes, 0 if their action lies elsewhere."""
    (change_a, known_a), (change_b, known_b) = _changes(first, has_a), _changes(second, has_b)
    energy_a, energy_b = np.vecdot(change_a, change_a), np.vecdot(change_b, change_b)
    shared_a = _diagonal_sums(energy_a[:, :, None] * known_b[:, None, :])
    shared_b = _diagonal_sums(known_a[:, :, None] * energy_b[:, None, :])
    alike = 2 * _diagonal_sums(change_a @ change_b.transpose(0, 2, 1)) / (shared_a + shared_b + 1e-3)

    both_still = np.ones(len(first), bool)
    for energy, shared, known, other in (energy_a, shared_a, known_a, known_b), (energy_b, shared_b, known_b, known_a):
        is_not_longer = known.sum(axis=1) <= other.sum(axis=1) + 1  # The other may be an excerpt of a longer clip.
        alike[is_not_longer[:, None] & (shared < LEAST_ACTION * energy.sum(axis=1, keepdims=True))] = 0
        both_still &= energy.sum(axis=1) <= UNCHANGING**2 * first.shape[2] * known.sum(axis=1)
    alike[both_still] = 1
    return alike.astype(np.float32)


def _changes(film: Floats, has: Floats) -> tuple[Floats, Floats]:
    """Each frame's change over the next steps, and where it is known."""
    change, known = np.zeros_like(film), np.zeros_like(has)
    known[:, :-CHANGE_STEPS] = has[:, CHANGE_STEPS:]
    change[:, :-CHANGE_STEPS] = film[:, CHANGE_STEPS:] - film[:, :-CHANGE_STEPS]
    return change * known[..., None], known


def _unit_frames(film: Floats, kept: Floats) -> Floats:
    centred = (film - film @ (kept / kept.sum(axis=1, keepdims=True))[..., None]) * kept[:, None]
    return centred / np.sqrt(np.vecdot(centred, centred) + 1)[..., None]


def _diagonal_sums(matrices: Floats) -> Floats:
    """One sum for each lag between the rows and the columns."""
    count, rows, columns = matrices.shape
    # Reading rows of one length as rows of another shears the diagonals into columns.
    padded = np.zeros((count, rows, rows + columns), np.float32)
    padded[:, :, :columns] = matrices[:, ::-1]
    return padded.reshape(count, -1)[:, : rows * (rows + columns - 1)].reshape(count, rows, -1).sum(axis=1)


def _standardised(pictures: Floats, limit: float = np.inf) -> Floats:
    centred = pictures - pictures.mean(axis=-1, keepdims=True)
    return (centred / np.sqrt(np.vecdot(centred, centred) / centred.shape[-1] + 0.01)[..., None]).clip(-limit, limit)


def _flip(pictures: Floats) -> Floats:
    return pictures.reshape(*pictures.shape[:-1], ROWS, COLUMNS)[..., ::-1].reshape(pictures.shape)
