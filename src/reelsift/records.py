"""The records that stages hand to each other."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal, Self

import numpy as np
from numpy.typing import NDArray

from reelsift.errors import BadVideo

Image = NDArray[np.uint8]
Floats = NDArray[np.floating]
Span = tuple[int, int]  # Half-open.

WHOLE = "0-"  # A given span is START-END in seconds, and one without an end runs to the video's.
BOX_COLUMNS = ["crop_left", "crop_top", "crop_right", "crop_bottom"]  # The picture within its black bars.
IN_FRAMES = "f"  # Before a given span that counts frames.
STILLS_PER_CLIP = 6
STRIP_SIDE = 48
STRIP_STEP_S = 1 / 3
STRIP_MOST_STEPS = 48


@dataclass(frozen=True)
class Video:
    """A source file. The catalog fills the fields up to `spans`, ffprobe the rest, and the decode corrects them."""

    video_id: str
    source: str
    size_bytes: int
    mtime_ns: int
    status: Literal["ok", "failed", "filtered"] = "ok"
    reason: str = ""
    retry: bool = False
    checksum: str = ""
    spans: str = WHOLE  # Those to work on, with a space between them.
    container: str | None = None
    codec: str | None = None
    stream_index: int | None = None
    width: int | None = None
    height: int | None = None
    fps: float | None = None
    frames: int | None = None
    duration_s: float | None = None
    has_audio: bool | None = None
    rotation: int = 0  # Degrees anticlockwise that make the stored picture upright.
    mirrored: bool = False  # Flipped top to bottom before that rotation.
    hdr: Literal["pq", "hlg"] | None = None
    copy: str | None = None  # Where a remote source was downloaded to.

    @property
    def path(self) -> str:
        return self.copy or self.source

    @property
    def aspect_ratio(self) -> float | None:
        return self.width / self.height if self.width and self.height else None

    def failed(self, error: BadVideo) -> Self:
        return replace(self, status="failed", reason=str(error), retry=error.retry)

    def after(self, step: "Callable[[Video], Video]") -> "Video":
        """Takes a usable video through a step. If the step finds it bad, it becomes a row with the cause."""
        try:
            return step(self) if self.status == "ok" else self
        except BadVideo as error:
            return self.failed(error)


@dataclass(frozen=True)
class Shot:
    start_frame: int
    end_frame: int
    start_s: float
    end_s: float


@dataclass(frozen=True)
class Motion:
    """Series over a clip's successive pairs of nearby frames.

    Lengths are in percent of the frame's diagonal. `difference` and `dense_flow` are sums over the picture divided
    by the area of the whole frame, so that they can be rescaled once the clip's black bars are known.
    """

    gap_s: list[float] = field(default_factory=list)
    difference: list[float] = field(default_factory=list)
    corner_flow: list[float] = field(default_factory=list)
    dense_flow: list[float] = field(default_factory=list)  # NaN, stored as null, for every other pair.
    shift_x: list[float] = field(default_factory=list)
    shift_y: list[float] = field(default_factory=list)
    # How the background travels at the centre of the upright picture, rightwards and downwards, and grows in percent.
    pan: list[float] = field(default_factory=list)
    tilt: list[float] = field(default_factory=list)
    zoom: list[float] = field(default_factory=list)


@dataclass(frozen=True)
class Clip(Shot):
    clip_id: str
    frames_key: str  # A digest of the stills: what model answers are journalled under.
    still_sizes: list[int]
    strip_size: int
    motion: Motion
    given_span: str
    is_whole: bool  # It is all of that span.


def span_seconds(given_span: str) -> tuple[float, float]:
    """Only a decode tells when a frame is shown, so a span in frames may lie anywhere."""
    start, _, end = (WHOLE if given_span.startswith(IN_FRAMES) else given_span).partition("-")
    return float(start), float(end or "inf")


def span_frames(given_span: str, video_frames: int) -> Span | None:
    """The part of a span in frames that lies within the video; None for a span in seconds."""
    if not given_span.startswith(IN_FRAMES):
        return None
    start, _, end = given_span.removeprefix(IN_FRAMES).partition("-")
    return min(int(start), video_frames), min(int(end or video_frames), video_frames)
