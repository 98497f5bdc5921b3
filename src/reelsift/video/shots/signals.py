"""Cheap numbers that tell a transition from motion, for a run of tiny frames at once.

They compare frames and say almost nothing of what a frame shows, so a model trained on little footage carries over.
Changing what any of them means takes training the network again.
"""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from reelsift.records import Image, Span
from reelsift.video.shots.tiny import BLACK, Aligner, Signals, evened, halved, log_level, quartered, runs
from reelsift.video.shots.window import window_only

PAIRS = [(1, 0), (2, 0), (2, 1), (3, 2), (5, 4), (9, 8), (17, 16)]  # Steps back and forward, across the step to here.
BLEND_LAGS = [1, 2, 4, 8, 16]
REACH = 17
DIP_STEPS = 4
DIP_DEPTH, DIP_EDGE = 3, 1.25  # Times less contrast than on both sides.
UNLIKE, ALIKE = 0.2, 0.9  # Likeness of edges.
MUCH_CHANGE = 22  # Grey levels, at the standard exposure.
LOG_MEAN_COLUMN, LOG_DEVIATION_COLUMN = 1, 3
EDGE_LIKENESS_COLUMNS = [19 + 6 * pair for pair in range(len(PAIRS))]


def signals(frames: Image, wanted: slice) -> Signals:
    """One row for each wanted frame. They are BGR of TINY_SIZE, and a row depends on REACH frames to either side."""
    frames = window_only(frames)
    count, height, width, _ = frames.shape
    # Stacked into one tall picture, all frames go through OpenCV in one call.
    tall = frames.reshape(count * height, width, 3)
    grey = cv2.cvtColor(tall, cv2.COLOR_BGR2GRAY)
    half = halved(grey.astype(np.float32))
    colour = cv2.cvtColor(quartered(tall), cv2.COLOR_BGR2YCrCb).reshape(count, -1, 3)

    luma = half.reshape(count, -1)
    mean, deviation = luma.mean(axis=1), luma.std(axis=1)
    shape = (luma - mean[:, None]) / (deviation[:, None] + 1)
    planes = half.reshape(count, height // 2, width // 2)
    edges = (planes[:, 1:, 1:] * 2 - planes[:, :-1, 1:] - planes[:, 1:, :-1]).reshape(count, -1)
    edge_energy = _dot(edges, edges) + 0.25
    chroma = colour[..., 1:].reshape(count, -1).astype(np.float32) - 128
    palette = _palette(colour)

    columns = [
        mean / 64, log_level(mean), log_level(255 - mean), log_level(deviation), np.log(edge_energy) / 2,
        log_level(_mean_abs(chroma)), log_level(luma.max(axis=1)), log_level(255 - luma.min(axis=1)),
        (luma < BLACK).mean(axis=1), (luma > 240).mean(axis=1),
        *_motion_residuals(np.asarray(grey, np.uint8).reshape(count, height, width), mean, deviation, wanted),
    ]  # fmt: skip
    luma_at, shape_at, edges_at, energy_at, chroma_at, palette_at, deviation_at = (
        _Shifted(series) for series in (luma, shape, edges, edge_energy, chroma, palette, deviation)
    )
    for back, ahead in PAIRS:
        change = np.abs(luma_at[-back] - luma_at[ahead])
        contrast = deviation_at[-back] + deviation_at[ahead]
        columns += [
            log_level(change.mean(axis=1)),
            (change > 1 + 0.08 * contrast[:, None]).mean(axis=1),
            _dot(shape_at[-back], shape_at[ahead]),
            _dot(edges_at[-back], edges_at[ahead]) / np.sqrt(energy_at[-back] * energy_at[ahead]),
            log_level(_mean_abs(chroma_at[-back] - chroma_at[ahead])),
            np.log(1.01 - _dot(palette_at[-back], palette_at[ahead]) * palette.shape[1]),
        ]
    for lag in BLEND_LAGS:
        # In a dissolve every pixel lies between its earlier and later self; in a wipe it equals one of them.
        gone, to_come = luma - luma_at[-lag], luma_at[lag] - luma
        whole = _mean_abs(gone + to_come) + 0.3
        gone, to_come = np.abs(gone), np.abs(to_come)
        columns += [
            np.log((gone.mean(axis=1) + to_come.mean(axis=1) + 0.3) / whole),
            np.log((np.minimum(gone, to_come).mean(axis=1) + 0.1) / whole),
            np.log(2 * edge_energy / (energy_at[-lag] + energy_at[lag])),
            *_blend_fit(edges_at[-lag], edges, edges_at[lag], energy_at[-lag], edge_energy, energy_at[lag]),
        ]
    return np.stack(columns, axis=1, dtype=np.float32)[wanted]


def is_flat(rows: Signals, deviation: float = 1.0) -> NDArray[np.bool_]:
    """Which rows are of frames in one colour, but for this deviation in grey levels."""
    return rows[:, LOG_DEVIATION_COLUMN] < np.log(deviation + 0.5)


def exposure_change(rows: Signals) -> Signals:
    """How much brighter or darker each step is than the one before, as the logarithm of their ratio."""
    return np.abs(np.diff(rows[:, LOG_MEAN_COLUMN], prepend=rows[0, LOG_MEAN_COLUMN]))


def keeps_its_edges(rows: Signals) -> NDArray[np.bool_]:
    """Which steps show the very edges of the step before, as after a change of light."""
    return rows[:, EDGE_LIKENESS_COLUMNS[0]] > ALIKE


def dips(rows: Signals) -> list[Span]:
    """The spans of a few steps in which the picture all but vanishes, into white or black, and another comes back."""
    contrast = rows[:, LOG_DEVIATION_COLUMN]
    nearby = sliding_window_view(np.pad(contrast, DIP_STEPS, mode="edge"), 2 * DIP_STEPS + 1)
    loss = np.minimum(nearby[:, :DIP_STEPS].max(axis=1), nearby[:, -DIP_STEPS:].max(axis=1)) - contrast
    return [
        (start, end)
        for start, end in runs(loss > np.log(DIP_EDGE))
        if loss[start:end].max() > np.log(DIP_DEPTH)
        and rows[(start + end) // 2, EDGE_LIKENESS_COLUMNS[PAIRS.index((5, 4))]] < UNLIKE
    ]


def is_same_picture_across(rows: Signals, start: int, end: int) -> bool:
    """Whether the same edges, about as strong, stand on both sides of a span of steps."""
    pair = next((n for n, (back, ahead) in enumerate(PAIRS) if back + ahead > end - start), None)
    if pair is None:
        return False
    before, after = rows[[max(start - 1, 0), min(end, len(rows) - 1)], LOG_DEVIATION_COLUMN]
    edge_likeness = rows[(start + end) // 2, EDGE_LIKENESS_COLUMNS][pair]
    return bool(edge_likeness > 0.6 and abs(before - after) < np.log(1.5))


class _Shifted:
    """`series[k]` is the series k steps later, with its ends held."""

    def __init__(self, series: Signals) -> None:
        self._count = len(series)
        self._padded = np.concatenate([series[:1]] * REACH + [series] + [series[-1:]] * REACH)

    def __getitem__(self, steps: int) -> Signals:
        return self._padded[REACH + steps : REACH + steps + self._count]


def _palette(colour: NDArray[np.generic]) -> Signals:
    """Square roots of a colour histogram: their dot product is the Bhattacharyya coefficient."""
    y, cr, cb = np.moveaxis(colour.astype(np.int32), 2, 0)
    bins = (y >> 5) * 25 + np.clip((cr - 98) // 12, 0, 4) * 5 + np.clip((cb - 98) // 12, 0, 4)
    counts = np.bincount((bins + 200 * np.arange(len(bins))[:, None]).ravel(), minlength=200 * len(bins))
    return np.sqrt(counts.reshape(-1, 200) / bins.shape[1], dtype=np.float32)


def _motion_residuals(greys: Image, mean: Signals, deviation: Signals, wanted: slice) -> list[Signals]:
    """What optical flow cannot explain of each step, once exposure is evened out."""
    count, height, width = greys.shape
    even = [evened(*exposed) for exposed in zip(greys, mean.tolist(), deviation.tolist(), strict=True)]
    rough, fine = Aligner(at_half_size=True), Aligner(at_half_size=False)
    flows, errors = np.zeros((count, height, width, 2), np.float32), np.zeros_like(greys)
    for step in range(max(wanted.start, 1), wanted.stop):
        # Only where much changes does the flow have to tell a cut from a whip pan.
        aligner = fine if cv2.norm(even[step - 1], even[step], cv2.NORM_L1) > MUCH_CHANGE * height * width else rough
        moved, flows[step] = aligner.align(even[step - 1], even[step])
        errors[step] = cv2.absdiff(moved, even[step])
    blocks = np.sort(quartered(errors.reshape(-1, width).astype(np.float32)).reshape(count, -1), axis=1)
    vectors = flows[:, 2::4, 2::4].reshape(count, -1, 2)
    camera = vectors.mean(axis=1, keepdims=True)
    return [
        log_level(blocks.mean(axis=1)),
        *(log_level(blocks[:, int(share * blocks.shape[1])]) for share in (0.25, 0.6, 0.92)),
        log_level(3 * _mean_abs(camera[:, 0])),
        log_level(3 * _mean_abs((vectors - camera).reshape(count, -1))),
    ]


def _blend_fit(a: Signals, middle: Signals, b: Signals, aa: Signals, mm: Signals, bb: Signals) -> list[Signals]:
    """How much better a mix of the two neighbours explains the middle frame's edges than either of them alone."""
    am, bm, ab = _dot(a, middle), _dot(b, middle), _dot(a, b)
    determinant = aa * bb - ab**2 + 1e-3 * aa * bb
    mixed = (am**2 * bb - 2 * am * bm * ab + bm**2 * aa) / determinant
    alone = np.maximum(am**2 / aa, bm**2 / bb)
    unexplained = np.log(np.maximum(1.02 - mixed / mm, 0.02))
    return [unexplained, unexplained - np.log(1.02 - alone / mm)]


def _dot(a: Signals, b: Signals) -> Signals:
    return np.vecdot(a, b) / a.shape[1]


def _mean_abs(values: Signals) -> Signals:
    return np.abs(values).mean(axis=1)
