"""What a shot detector has to offer."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Protocol

from reelsift.records import Image, Span


class Detector(Protocol):
    needs_every_frame: bool  # If not, frames that no other frame refers to may go undecoded.

    def watch(self, thumbnail: Image, seconds: float, is_keyframe: bool) -> None:
        """Takes the next decoded frame, as BGR of 256x144."""

    def shots(self) -> list[Span]:
        """Ordered spans of the frames watched. Spans that touch meet at a cut; a gap is a gradual transition."""


def spans_between(cuts: Iterable[int], frames: int) -> list[Span]:
    return list(pairwise(sorted({0, *cuts, frames})))
