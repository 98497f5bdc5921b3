"""What a person said about a clip."""

import re
from dataclasses import dataclass

from reelsift.records import Span

CLIP_ID = re.compile(r".+_\d{6,9}_\d{6,9}")


@dataclass(frozen=True)
class Decision:
    clip_id: str  # It names the video and the frames, and so outlives the clip.
    accepted: bool | None = None
    caption: str | None = None
    video_frames: int | None = None  # Tells when another video has taken this one's path.
    test_set: str = ""  # The one for which the clip was judged blind.
    stratum: str = ""
    weight: float = 0  # How many clips this label stands for.

    def __post_init__(self) -> None:
        if not CLIP_ID.fullmatch(self.clip_id) or self.span[0] >= self.span[1]:
            raise ValueError(f"'{self.clip_id[:80]}' is not a clip_id")

    @property
    def video_id(self) -> str:
        return self.clip_id.rsplit("_", 2)[0]

    @property
    def span(self) -> Span:
        _, start, end = self.clip_id.rsplit("_", 2)
        return int(start), int(end)
