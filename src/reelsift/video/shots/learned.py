"""reelsift's own detector: one network finds cuts and gradual transitions, and another the cuts that change little."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from reelsift.records import Floats, Image, Span
from reelsift.video.shots import jumps
from reelsift.video.shots.chunks import Chunks
from reelsift.video.shots.network import jump_probability, probabilities
from reelsift.video.shots.signals import dips, exposure_change, is_flat, is_same_picture_across, keeps_its_edges
from reelsift.video.shots.steps import Steps
from reelsift.video.shots.tiny import Signals, quartered, runs

SURE_CUT = 0.5
LIKELY_CUT = 0.2  # Enough where no neighbouring step is likelier: a missed cut costs more than a false one.
NO_CUT = 0.02
SURE_JUMP = 0.5
EXPOSURE_LEAP = 0.15
SURE_GRADUAL = 0.55  # A transition has to reach this somewhere,
FAINT_GRADUAL = 0.2  # and then lasts as long as it stays above this: its faint ends spoil a clip too.
CERTAIN_GRADUAL = 0.95
LONGEST_FLASH_S = 0.25
FAINT_DEVIATION = 2.5


class LearnedDetector:
    needs_every_frame = False

    def __init__(self) -> None:
        self._steps = Steps()
        self._jumps = Chunks(_jump_probabilities, jumps.REACH)

    def watch(self, thumbnail: Image, seconds: float, is_keyframe: bool) -> None:
        tiny = quartered(thumbnail)
        self._steps.watch(tiny, seconds)
        self._jumps.add(tiny, seconds)

    def shots(self) -> list[Span]:
        signals = self._steps.finish()
        cut, gradual = probabilities(signals)
        blanks = self._blanks(signals)
        cuts = {self._frame_of_cut(step) for step in self._steps_with_cuts(cut, signals, blanks)}
        cuts.update(self._frames_with_jumps(cut, signals))
        ordered, positions = np.array(sorted(cuts), int), self._steps.positions
        shots: list[Span] = []
        for start, end in runs(~_in_transition(gradual, signals, blanks)):
            first, after = positions[start], positions[end - 1] + 1
            inside = ordered[(first < ordered) & (ordered < after)].tolist()
            # A lone frame between two cuts is a blend of both shots, or a flash.
            shots += [(a, b) for a, b in pairwise([first, *inside, after]) if b > a + 1 or a == first or b == after]
        return shots

    def _blanks(self, signals: Signals) -> list[Span]:
        """The spans of steps in one colour that are no flash."""
        times = self._steps.times
        return [
            (start, end)
            for start, end in runs(is_flat(signals))
            if start == 0 or end == len(times) or times[end] - times[start] > LONGEST_FLASH_S
        ]

    def _steps_with_cuts(self, cut: Signals, signals: Signals, blanks: list[Span]) -> list[int]:
        beside = np.maximum(np.roll(cut, 1), np.roll(cut, -1))
        is_cut = (cut > SURE_CUT) | ((cut > LIKELY_CUT) & (cut >= beside) & ~keeps_its_edges(signals))
        for start, end in blanks:
            is_cut[start] = is_cut[end % len(cut)] = True
        return (1 + np.flatnonzero(is_cut[1:])).tolist()

    def _frames_with_jumps(self, cut: Signals, signals: Signals) -> list[int]:
        frames = np.flatnonzero(self._jumps.finish() > SURE_JUMP)
        # Where the exposure leaps, the first network is the better judge: it has seen more flashes and explosions.
        is_light = (exposure_change(signals) > EXPOSURE_LEAP) & (cut < NO_CUT)
        return frames[~is_light[np.searchsorted(self._steps.positions, frames)]].tolist()

    def _frame_of_cut(self, step: int) -> int:
        first, last = self._steps.positions[step - 1] + 1, self._steps.positions[step]
        return first + int(np.argmax(self._steps.changes[first : last + 1]))


def _jump_probabilities(frames: Image, times: Floats, wanted: slice) -> Signals:
    changes, chances = jumps.Changes(frames, times), np.zeros(len(frames), np.float32)
    for frame in changes.suspects():
        if wanted.start <= frame < wanted.stop:
            chances[frame] = jump_probability(changes.signals(frame))
    return chances[wanted]


def _in_transition(gradual: Signals, signals: Signals, blanks: list[Span]) -> NDArray[np.bool_]:
    flat, in_transition = is_flat(signals), np.zeros(len(gradual), bool)
    # A blank hold belongs to the fade beside it, however long it is; between two cuts it is a shot.
    for start, end in runs((gradual > FAINT_GRADUAL) | flat):
        peak = gradual[start:end][~flat[start:end]].max(initial=0)
        # A creeping shadow or a change of light can pass for a faint dissolve, but leaves the picture in place.
        is_lighting = peak < CERTAIN_GRADUAL and is_same_picture_across(signals, start, end)
        in_transition[start:end] = peak > SURE_GRADUAL and not is_lighting
    # No cut leads to a blank that the picture creeps into or out of.
    is_faint = is_flat(signals, FAINT_DEVIATION) & ~flat
    for start, end in blanks:
        in_transition[start:end] |= is_faint[max(start - 1, 0) : end + 1].any()
    # The network takes the quickest fades for flashes.
    for start, end in dips(signals):
        in_transition[start:end] |= gradual[max(start - 1, 0) : end + 1].max() > FAINT_GRADUAL
    return in_transition
