"""Cheap numbers that tell a transition from motion, for a run of tiny frames at once.

They compare frames and say almost nothing of what a frame shows, so a model trained on little footage carries over.
Changing any of them means training the network again.
"""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from reelsift.records import Image

Signals = NDArray[np.float32]

TINY_SIZE = (64, 36)
PAIRS = [(1, 0), (2, 0), (2, 1), (3, 2), (5, 4), (9, 8), (17, 16)]  # Steps back and forward, across the step to here.
BLEND_LAGS = [1, 2, 4, 8, 16]
REACH = 17
BLACK = 14
LOG_DEVIATION_COLUMN = 3
EDGE_LIKENESS_COLUMNS = [19 + 6 * pair for pair in range(len(PAIRS))]


def signals(frames: Image) -> Signals:
    """One row for each of `frames`, which are BGR of TINY_SIZE. A row depends on REACH frames to either side."""
    frames = _without_bars(frames)
    count, height, width, _ = frames.shape
    # Stacked into one tall picture, all frames go through OpenCV in one call.
    tall = frames.reshape(count * height, width, 3)
    grey = cv2.cvtColor(tall, cv2.COLOR_BGR2GRAY)
    half = halved(grey.astype(np.float32))
    colour = cv2.cvtColor(halved(halved(tall)), cv2.COLOR_BGR2YCrCb).reshape(count, -1, 3)

    luma = half.reshape(count, -1)
    mean, deviation = luma.mean(axis=1), luma.std(axis=1)
    shape = (luma - mean[:, None]) / (deviation[:, None] + 1)
    planes = half.reshape(count, height // 2, width // 2)
    edges = (planes[:, 1:, 1:] * 2 - planes[:, :-1, 1:] - planes[:, 1:, :-1]).reshape(count, -1)
    edge_energy = _dot(edges, edges) + 0.25
    chroma = colour[..., 1:].reshape(count, -1).astype(np.float32) - 128
    palette = _palette(colour)

    columns = [
        mean / 64, _log(mean), _log(255 - mean), _log(deviation), np.log(edge_energy) / 2, _log(_mean_abs(chroma)),
        _log(luma.max(axis=1)), _log(255 - luma.min(axis=1)), (luma < BLACK).mean(axis=1), (luma > 240).mean(axis=1),
        *_motion_residuals(np.asarray(grey, np.uint8).reshape(count, height, width), mean, deviation),
    ]  # fmt: skip
    luma_at, shape_at, edges_at, energy_at, chroma_at, palette_at, deviation_at = (
        _Shifted(series) for series in (luma, shape, edges, edge_energy, chroma, palette, deviation)
    )
    for back, ahead in PAIRS:
        change = np.abs(luma_at[-back] - luma_at[ahead])
        contrast = deviation_at[-back] + deviation_at[ahead]
        columns += [
            _log(change.mean(axis=1)),
            (change > 1 + 0.08 * contrast[:, None]).mean(axis=1),
            _dot(shape_at[-back], shape_at[ahead]),
            _dot(edges_at[-back], edges_at[ahead]) / np.sqrt(energy_at[-back] * energy_at[ahead]),
            _log(_mean_abs(chroma_at[-back] - chroma_at[ahead])),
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
    return np.stack(columns, axis=1, dtype=np.float32)


def is_flat(rows: Signals) -> NDArray[np.bool_]:
    """Which rows are of frames in one colour."""
    return rows[:, LOG_DEVIATION_COLUMN] < np.log(1.0 + 0.5)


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


def _without_bars(frames: Image) -> Image:
    """Bars are the same in every shot, and would make all shots look alike."""
    lit = frames.max(axis=0).max(axis=2) > BLACK
    x, y, width, height = cv2.boundingRect(lit.astype(np.uint8))
    if (width, height) == TINY_SIZE or width < 16 or height < 12:
        return frames
    return np.stack([cv2.resize(frame[y : y + height, x : x + width], TINY_SIZE) for frame in frames])


def _palette(colour: NDArray[np.generic]) -> Signals:
    """Square roots of a colour histogram: their dot product is the Bhattacharyya coefficient."""
    y, cr, cb = np.moveaxis(colour.astype(np.int32), 2, 0)
    bins = (y >> 5) * 25 + np.clip((cr - 98) // 12, 0, 4) * 5 + np.clip((cb - 98) // 12, 0, 4)
    counts = np.bincount((bins + 200 * np.arange(len(bins))[:, None]).ravel(), minlength=200 * len(bins))
    return np.sqrt(counts.reshape(-1, 200) / bins.shape[1], dtype=np.float32)


def _motion_residuals(greys: Image, mean: Signals, deviation: Signals) -> list[Signals]:
    """What optical flow cannot explain of each step, once exposure is evened out."""
    count, height, width = greys.shape
    gain = 50 / (deviation + 4)
    even = [
        cv2.addWeighted(grey, g, grey, 0, 128 - g * m)
        for grey, g, m in zip(greys, gain.tolist(), mean.tolist(), strict=True)
    ]
    flow_finder = cv2.DISOpticalFlow.create(cv2.DISOpticalFlow_PRESET_ULTRAFAST)
    flow_finder.setFinestScale(0)
    flow_finder.setPatchStride(7)
    flow_finder.setGradientDescentIterations(6)
    grid = np.dstack(np.meshgrid(np.arange(width), np.arange(height))).astype(np.float32)
    flows, errors = np.zeros((count, height, width, 2), np.float32), np.zeros_like(greys)
    for step in range(1, count):
        flows[step] = flow_finder.calc(even[step], even[step - 1], None)  # type: ignore[call-overload]
        moved = cv2.remap(even[step - 1], grid + flows[step], None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        errors[step] = cv2.absdiff(moved, even[step])
    blocks = np.sort(halved(halved(errors.reshape(-1, width).astype(np.float32))).reshape(count, -1), axis=1)
    vectors = flows[:, 2::4, 2::4].reshape(count, -1, 2)
    camera = vectors.mean(axis=1, keepdims=True)
    return [
        _log(blocks.mean(axis=1)),
        *(_log(blocks[:, int(share * blocks.shape[1])]) for share in (0.25, 0.6, 0.92)),
        _log(3 * _mean_abs(camera[:, 0])),
        _log(3 * _mean_abs((vectors - camera).reshape(count, -1))),
    ]


def _blend_fit(a: Signals, middle: Signals, b: Signals, aa: Signals, mm: Signals, bb: Signals) -> list[Signals]:
    """How much better a mix of the two neighbours explains the middle frame's edges than either of them alone."""
    am, bm, ab = _dot(a, middle), _dot(b, middle), _dot(a, b)
    determinant = aa * bb - ab**2 + 1e-3 * aa * bb
    mixed = (am**2 * bb - 2 * am * bm * ab + bm**2 * aa) / determinant
    alone = np.maximum(am**2 / aa, bm**2 / bb)
    unexplained = np.log(np.maximum(1.02 - mixed / mm, 0.02))
    return [unexplained, unexplained - np.log(1.02 - alone / mm)]


def halved(picture: NDArray[Any]) -> NDArray[Any]:
    """Two halvings take a fast path in OpenCV that one quartering does not."""
    return cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def _dot(a: Signals, b: Signals) -> Signals:
    return np.vecdot(a, b) / a.shape[1]


def _mean_abs(values: Signals) -> Signals:
    return np.abs(values).mean(axis=1)


def _log(values: Signals) -> Signals:
    return np.log(np.maximum(values, 0) + 0.5)
