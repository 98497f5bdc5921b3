"""Splitting that does not look at the picture."""

from reelsift.config.settings import Clips
from reelsift.records import Image, Span
from reelsift.video.shots.detector import spans_between

ROUNDING_S = 0.001


class KeyFrames:
    needs_every_frame = True

    def __init__(self) -> None:
        self._cuts: list[int] = []
        self._frames = 0

    def watch(self, thumbnail: Image, seconds: float, is_keyframe: bool) -> None:
        if is_keyframe:
            self._cuts.append(self._frames)
        self._frames += 1

    def shots(self) -> list[Span]:
        return spans_between(self._cuts, self._frames)


class FixedLength(KeyFrames):
    """Each piece is timed from its own first frame, so none falls short of the target by rounding."""

    def __init__(self, lengths: Clips) -> None:
        super().__init__()
        self._lengths = lengths
        self._start_s = self._previous_s = 0.0

    def watch(self, thumbnail: Image, seconds: float, is_keyframe: bool) -> None:
        length, step = seconds - self._start_s, seconds - self._previous_s
        is_due = length >= self._lengths.target_seconds - ROUNDING_S
        is_due |= length + step > self._lengths.max_seconds + ROUNDING_S
        super().watch(thumbnail, seconds, is_due and not self._lengths.frames)  # Those pieces are made later.
        self._previous_s = seconds
        if is_due:
            self._start_s = seconds
