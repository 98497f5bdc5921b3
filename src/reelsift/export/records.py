"""What is asked of the cutter, and what it answers."""

from dataclasses import dataclass, field

from reelsift.video.bars import Box

WHOLE_FRAME: Box = (0, 0, 1, 1)


class LeftOut(Exception):
    """A clip cannot be exported with these settings. It becomes a row."""


@dataclass(frozen=True)
class Order:
    clip_id: str
    start_frame: int
    end_frame: int
    start_s: float
    end_s: float
    picture: Box = WHOLE_FRAME  # What is left once bars are cropped.
    overlays: list[Box] = field(default_factory=list)


@dataclass(frozen=True)
class Cut:
    """A clip's file. The span is what it really shows of the source; the rest was read back from the file."""

    clip_id: str
    left_out: str = ""  # Why there is no file.
    retry: bool = False
    file: str = ""  # Within the store.
    start_frame: int = 0
    end_frame: int = 0
    start_s: float = 0
    end_s: float = 0
    kept: float = 0  # The share of the clip's length that the file shows.
    frames: int = 0
    fps: float = 0
    width: int = 0
    height: int = 0
    has_audio: bool = False
    size_bytes: int = 0
    sha256: str = ""
    source_version: str = ""  # Tells when a remote source has changed under its address.
    frames_key: str = ""  # Of the file's own stills, where they were needed.
    still_sizes: list[int] = field(default_factory=list)
