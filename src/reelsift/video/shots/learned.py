"""reelsift's own detector: a network finds cuts and gradual transitions, and frame differences place the cuts."""

import numpy as np
from numpy.typing import NDArray

from reelsift.records import Image, Span
from reelsift.video.shots.network import probabilities
from reelsift.video.shots.signals import is_flat, is_same_picture_across
from reelsift.video.shots.steps import Steps

SURE_CUT = 0.5
LIKELY_CUT = 0.2  # Enough where no neighbouring step is likelier: a missed cut costs more than a false one.
SURE_GRADUAL = 0.55  # A transition has to reach this somewhere,
FAINT_GRADUAL = 0.2  # and then lasts as long as it stays above this: its faint ends spoil a clip too.
CERTAIN_GRADUAL = 0.95
LONGEST_FLASH_S = 0.25


class LearnedDetector:
    needs_every_frame = False

    def __init__(self) -> None:
        self._steps = Steps()

    def watch(self, thumbnail: Image, seconds: float, is_keyframe: bool) -> None:
        self._steps.watch(thumbnail, seconds)

    def shots(self) -> list[Span]:
        signals = self._steps.finish()
        cut, gradual = probabilities(signals)
        flat = is_flat(signals)
        in_transition = np.zeros(len(cut), bool)
        # A blank hold belongs to the fade beside it, however long it is; between two cuts it is a shot.
        for start, end in _runs((gradual > FAINT_GRADUAL) | flat):
            peak = gradual[start:end][~flat[start:end]].max(initial=0)
            # A creeping shadow or a change of light can pass for a faint dissolve, but leaves the picture in place.
            is_lighting = peak < CERTAIN_GRADUAL and is_same_picture_across(signals, start, end)
            in_transition[start:end] = peak > SURE_GRADUAL and not is_lighting
        beside = np.maximum(np.roll(cut, 1), np.roll(cut, -1))
        is_cut = (cut > SURE_CUT) | ((cut > LIKELY_CUT) & (cut >= beside))
        times = self._steps.times
        for start, end in _runs(flat):
            if start == 0 or end == len(flat) or times[end] - times[start] > LONGEST_FLASH_S:
                is_cut[start] = is_cut[end % len(flat)] = True

        positions, changes = self._steps.positions, np.asarray(self._steps.changes)

        def frame_of_cut(step: int) -> int:
            return positions[step - 1] + 1 + int(changes[positions[step - 1] + 1 : positions[step] + 1].argmax())

        shots: list[Span] = []
        for start, end in _runs(~in_transition):
            cuts = [frame_of_cut(step) for step in (start + 1 + np.flatnonzero(is_cut[start + 1 : end])).tolist()]
            shots += zip([positions[start], *cuts], [*cuts, positions[end - 1] + 1], strict=True)
        return shots


def _runs(mask: NDArray[np.bool_]) -> list[Span]:
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))
