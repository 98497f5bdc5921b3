"""A clip as every measure and model gets it: its place in its video, its columns, and the frames that split stored."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np
import pyarrow.compute as pc

from reelsift.records import BOX_COLUMNS, Image, Motion
from reelsift.storage.scans import read_pictures
from reelsift.storage.tables import read_table
from reelsift.video.bars import Box, crop, picture_box
from reelsift.video.pictures import decode_jpeg

if TYPE_CHECKING:
    import pandas as pd

WORKING_PIXELS = 256 * 144
REC_709 = np.array([[0.0722, 0.7152, 0.2126]])  # BGR


@dataclass(kw_only=True)
class StoredClip:
    """Pictures are read when they are first asked for, and stay in memory for as long as the record does."""

    clip_id: str
    video_id: str
    start_s: float
    end_s: float
    key: str  # What the answer about this clip is journalled under.
    frames_file: str | Path
    frames_offset: int
    still_sizes: list[int]
    columns: Mapping[str, Any]  # All that is known of the clip so far.

    @classmethod
    def from_row(cls, row: Mapping[str, Any]) -> "StoredClip":
        return cls(
            clip_id=row["clip_id"],
            video_id=row["video_id"],
            start_s=row["start_s"],
            end_s=row["end_s"],
            key=row.get("key", row["frames_key"]),
            frames_file=row["frames_file"],
            frames_offset=row["frames_offset"],
            still_sizes=list(row["still_sizes"]),
            columns=row,
        )

    @cached_property
    def jpegs(self) -> list[bytes]:
        return read_pictures(self.frames_file, self.frames_offset, self.still_sizes)

    @cached_property
    def stills(self) -> list[Image]:
        """BGR as OpenCV wants it, upright, and with any black bars."""
        return [decode_jpeg(jpeg) for jpeg in self.jpegs]

    @property
    def frames(self) -> Image:
        """The stills as RGB, shaped (frames, height, width, 3)."""
        return np.ascontiguousarray(np.stack(self.stills)[..., ::-1])

    @cached_property
    def box(self) -> Box:
        """The picture within its black bars."""
        if BOX_COLUMNS[0] not in self.columns:
            return picture_box(self.stills)
        left, top, right, bottom = (self.columns[name] for name in BOX_COLUMNS)
        return left, top, right, bottom

    @cached_property
    def greys(self) -> list[Image]:
        """Rec. 709 luma of the picture without bars, at one area whatever the source's resolution."""
        pictures = [crop(still, self.box) for still in self.stills]
        height, width = pictures[0].shape[:2]
        scale = math.sqrt(WORKING_PIXELS / (width * height))
        size = max(3, round(width * scale)), max(3, round(height * scale))
        # Shrinking by area blurs more at some ratios than at others; a Gaussian of a set width does not.
        blur = math.sqrt(max((0.45 / scale) ** 2 - 1 / 12, 0.01))
        greys = (cv2.GaussianBlur(cv2.transform(picture, REC_709), (0, 0), blur) for picture in pictures)
        return [np.asarray(cv2.resize(grey, size, interpolation=cv2.INTER_CUBIC), np.uint8) for grey in greys]

    @cached_property
    def motion(self) -> Motion:
        series = self.columns.get("motion") or _scanned_clips(self.columns["scans_file"])[self.clip_id].as_py()
        return Motion(**series)


@lru_cache(maxsize=1)
def _scanned_clips(scans_file: str) -> dict[str, Any]:
    """The motion series of a pack's clips, by clip id. They stay in Arrow until one is asked for."""
    clips = pc.list_flatten(read_table(Path(scans_file), ["clips"])["clips"])
    return dict(zip(pc.struct_field(clips, "clip_id").to_pylist(), pc.struct_field(clips, "motion"), strict=True))


def clips_of(table: "pd.DataFrame") -> Iterator[StoredClip]:
    """One at a time, so that a clip's pictures are freed when the next is taken."""
    for values in table.itertuples(index=False, name=None):
        yield StoredClip.from_row(dict(zip(table.columns, values, strict=True)))


def read_clips(clips_file: str | Path, frames_file: str | Path) -> Iterator[StoredClip]:
    """The clips of one pack, from the files of the rules `score` and `split`. For users' own rules."""
    for row in read_table(Path(clips_file)).to_pylist():
        yield StoredClip.from_row(row | {"frames_file": frames_file})
