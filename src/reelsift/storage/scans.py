"""What split leaves for a pack: a table with a row for each video, and one file with all the pictures."""

import dataclasses
import os
import typing
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import pyarrow as pa

from reelsift.records import Clip, Shot, Video
from reelsift.storage.files import read_json, write_json
from reelsift.storage.tables import read_table

ARROW_TYPES = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}


def arrow_type(hint: Any) -> pa.DataType:
    """The column type of a record, or of one of its fields."""
    if dataclasses.is_dataclass(hint):
        return pa.struct({name: arrow_type(field) for name, field in typing.get_type_hints(hint).items()})
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is list:
        return pa.list_(pa.float32() if arguments[0] is float else arrow_type(arguments[0]))
    if origin is typing.Literal:
        return pa.string()
    return arrow_type(arguments[0]) if origin else ARROW_TYPES[hint]


VIDEO_SCHEMA = pa.schema(arrow_type(Video))
SCAN_SCHEMA = pa.schema([*VIDEO_SCHEMA, ("shots", arrow_type(list[Shot])), ("clips", arrow_type(list[Clip]))])


def read_videos(path: Path) -> list[Video]:
    return [Video(**row) for row in read_table(path, VIDEO_SCHEMA.names).to_pylist()]


def read_troubled_videos(path: Path) -> list[Video]:
    """Those that failed or were filtered. Most packs have none, and for them one column is all that is read."""
    if set(read_table(path, ["status"])["status"].to_pylist()) == {"ok"}:
        return []
    return [video for video in read_videos(path) if video.status != "ok"]


def write_video_list(path: Path, videos: typing.Iterable[Video], **more: object) -> None:
    """A pack's videos, as the stages before the decode pass them on."""
    write_json(path, {"videos": [vars(video) for video in videos], **more})


def read_video_list(path: Path) -> list[Video]:
    return [Video(**row) for row in read_json(path)["videos"]]


def read_pictures(path: str | Path, offset: int, sizes: typing.Iterable[int]) -> list[bytes]:
    ends = [0, *accumulate(sizes)]
    with Path(path).open("rb", buffering=0) as file:
        joined = os.pread(file.fileno(), ends[-1], offset)
    return [joined[start:end] for start, end in pairwise(ends)]
