"""Cuts that leave most of the picture in place: jump cuts, and cuts in a window or in the dark.

Each part of the picture is held against its own recent and coming changes, so it matters little how much of the frame
takes part. A cheap test picks the suspects, and only they get the signals that a network judges. Changing any of
those means training it again.
"""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from reelsift.records import Floats, Image
from reelsift.video.shots.tiny import TINY_SIZE, Aligner, Signals, evened, log_level, quartered

BLOCKS = TINY_SIZE[1] // 4, TINY_SIZE[0] // 4  # Rows and columns.
REACH = 20
NEIGHBOURS = 4
NEAR_S, FAR_S = 0.22, 0.6
NOISE_LEVELS = 1
LEAST_EXCESS = 16  # Grey levels, summed over the blocks.
LEAST_EXCESS_SHARE = 0.22
JUDDER_SHARE = 0.8
REPEAT_SHARE = 0.4  # A frame that changes less than this share of what is usual only repeats the one before.
HEIGHT_IN_FRAME = np.linspace(0, 1, BLOCKS[0], dtype=np.float32).repeat(BLOCKS[1])[None]
AROUND = np.ones((3, 3), np.uint8)

Side = NDArray[np.intp]  # The numbers of the changes before or after one, nearest first.


class Changes:
    """How each block of a run of tiny BGR frames changes. Item `n` is from frame `n - 1` to frame `n`."""

    def __init__(self, frames: Image, times: Floats) -> None:
        self._frames, self._times = frames, times
        self._gaps = np.diff(times, prepend=times[0] - 0.04).clip(0.01, 1).astype(np.float32)
        self._blocks = np.zeros((len(frames), *BLOCKS), np.float32)
        if len(frames) > 1:
            self._blocks[1:] = _block_differences(frames[:-1], frames[1:])
        self._aligner = Aligner(at_half_size=False)

    def suspects(self) -> list[int]:
        """The frames at which enough of the change is more than the frames around would lead one to expect."""
        blocks = self._blocks.reshape(len(self._blocks), -1)
        # Across undecoded frames more changes, though not in proportion.
        allowance = self._gaps[:, None] ** 0.7
        rates = np.pad(blocks / allowance, ((NEIGHBOURS, NEIGHBOURS), (0, 0)))
        # The runner-up sets the bar: the largest may be another cut.
        largest, runner_up = np.zeros_like(blocks), np.zeros_like(blocks)
        for shift in range(2 * NEIGHBOURS + 1):
            if shift != NEIGHBOURS:
                neighbour = rates[shift : shift + len(blocks)]
                runner_up = np.maximum(runner_up, np.minimum(largest, neighbour))
                largest = np.maximum(largest, neighbour)
        excess = np.maximum(blocks - allowance * runner_up - NOISE_LEVELS, 0).sum(axis=1)
        is_suspect = excess > np.maximum(LEAST_EXCESS, LEAST_EXCESS_SHARE * blocks.sum(axis=1))
        # At the very ends there is too little to compare with.
        frames = NEIGHBOURS + np.flatnonzero(is_suspect[NEIGHBOURS : 1 - NEIGHBOURS])
        return [frame for frame in frames.tolist() if not self._is_judder(frame)]

    def signals(self, frame: int) -> Signals:
        """A row for each block: what tells a cut that leads to `frame` from motion, light, a flash or a caption."""
        near, far = self._sides(frame, NEAR_S), self._sides(frame, FAR_S)
        moving = [self._nearest_moving(side) for side in near]
        gap = self._gaps[frame]
        levels = [self._blocks[frame]]
        for near_side, far_side, neighbour in zip(near, far, moving, strict=True):
            far_blocks = self._blocks[far_side]
            levels += [
                self._blocks[near_side[0]],
                self._blocks[neighbour],
                cv2.dilate(self._blocks[neighbour], AROUND),  # What moves may come from the next block.
                self._blocks[near_side].max(axis=0),
                far_blocks.max(axis=0),
                far_blocks.sum(axis=0) * (gap / self._gaps[far_side].sum()),
            ]
        levels += self._over_longer_times(frame, near, far)
        planes = log_level(np.concatenate([np.array(levels), self._after_alignment(frame, moving)]))
        gaps = self._gaps[[frame, frame - 1, frame + 1, *moving]]
        timing = np.log(np.concatenate([gaps, np.abs(self._times[moving] - self._times[frame])]), dtype=np.float32)
        rows = [planes.reshape(len(planes), -1), HEIGHT_IN_FRAME, timing[:, None].repeat(planes[0].size, axis=1)]
        return np.concatenate(rows).T

    def _is_judder(self, frame: int) -> bool:
        """A lost frame or two stands out as well, but changes less than the take does in a moment on either side."""
        pairs = [(frame - 1, frame), *_drifts(frame, self._sides(frame, NEAR_S))]
        across, *beside = _block_differences(*self._frames[np.transpose(pairs)]).sum(axis=(1, 2))
        return bool(across < JUDDER_SHARE * min(beside))

    def _sides(self, frame: int, seconds: float) -> list[Side]:
        """Each holds at least one change."""
        first, after = np.searchsorted(self._times, self._times[frame] + np.array([-seconds, seconds])).tolist()
        first = min(max(first, 1, frame - REACH + 1), frame - 1)
        after = min(max(after, frame + 2), frame + REACH)
        return [np.arange(frame - 1, first - 1, -1), np.arange(frame + 1, after)]

    def _nearest_moving(self, side: Side) -> int:
        totals = self._blocks[side].sum(axis=(1, 2))
        return int(side[np.argmax(totals >= REPEAT_SHARE * totals.mean())])

    def _over_longer_times(self, frame: int, near: list[Side], far: list[Side]) -> list[Signals]:
        # After a flash or a blotch, the picture comes back.
        returns = [(frame, n - 1) for n in near[0]] + [(frame - 1, n) for n in near[1]]
        # A jump changes as much at once as the take does in half a second, and a sudden movement does not.
        drifts = _drifts(frame, near) + _drifts(frame, far)
        differences = _block_differences(*self._frames[np.transpose(returns + drifts)])
        earlier, later = differences[: len(near[0])], differences[len(near[0]) : len(returns)]
        return [earlier.min(axis=0), later.min(axis=0), *differences[len(returns) :]]

    def _after_alignment(self, frame: int, neighbours: list[int]) -> Signals:
        """What optical flow leaves of this change and of its neighbours, and how their flows agree."""
        numbers = np.array([frame, *neighbours])
        greys = cv2.cvtColor(_tall(self._frames[np.append(numbers - 1, numbers)]), cv2.COLOR_BGR2GRAY)
        # One exposure for all: whatever enters the frame must not seem to change the rest of it.
        mean, deviation = cv2.meanStdDev(greys)
        before, after = evened(greys, mean.item(), deviation.item()).reshape(2, len(numbers), -1, TINY_SIZE[0])
        moved, flows = map(np.array, zip(*map(self._aligner.align, before, after), strict=True))
        details = _details(np.concatenate([before[:1], moved, after]))
        unmoved, old, new = details[:1], details[1 : 1 + len(numbers)], details[1 + len(numbers) :]
        levels = _block_means(
            np.concatenate([cv2.absdiff(moved, after), np.abs(new - old), greys.reshape(-1, *new[0].shape)[::3]])
        )
        # A change of light leaves the pattern of the detail as it was, and scales it at most.
        compared = np.concatenate([unmoved, old[:1], new[:1]])
        strength, shared = np.sqrt(_block_means(compared * compared)), _block_means(compared[:2] * new[0])
        unlikeness = 1 - (shared + 2) / (strength[:2] * strength[2] + 2)
        travel = quartered(_tall(flows)).view(np.complex64).reshape(-1, *BLOCKS)
        expected = travel[1:] * (self._gaps[frame] / self._gaps[neighbours])[:, None, None]
        lengths = np.abs(np.concatenate([travel, travel[:1] - travel[0].mean(), travel[0] - expected]))
        return np.concatenate([levels, strength[::2], 10 * unlikeness, 5 * lengths])


def _drifts(frame: int, sides: list[Side]) -> list[tuple[int, int]]:
    """The frames at the two ends of each side."""
    before, after = sides
    return [(frame - 1, before[-1] - 1), (frame, after[-1])]


def _block_differences(frames: Image, others: Image) -> Signals:
    return _block_means(cv2.cvtColor(cv2.absdiff(_tall(frames), _tall(others)), cv2.COLOR_BGR2GRAY))


def _block_means(planes: NDArray[Any]) -> Signals:
    return quartered(np.asarray(planes, np.float32).reshape(-1, TINY_SIZE[0])).reshape(-1, *BLOCKS)


def _details(greys: Image) -> Signals:
    return np.array([grey - cv2.boxFilter(grey, cv2.CV_32F, (5, 5)) for grey in greys], np.float32)


def _tall(frames: NDArray[Any]) -> NDArray[Any]:
    """Stacked into one picture, all frames go through OpenCV in one call."""
    return frames.reshape(-1, *frames.shape[2:])
