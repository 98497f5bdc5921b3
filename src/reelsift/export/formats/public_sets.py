"""The layouts of public data sets. A clip that came from one, and is exported whole, gets its rows back unchanged."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath

from reelsift.addresses import LOCAL_PATH, without_local_folders
from reelsift.export.formats.part import Part, Row, Sample, columns_of

QUESTION = "Describe this video."
CAPTION_SCORES = ("UMT_Score", "matching_score")  # They say how well the old caption fitted.
YOUKU_FILES = ("video_id:FILE", "clip_name:FILE", "video_id", "clip_name")
YOUKU_SUBSETS = {"label": "classification", "golden_caption": "captioning", "caption": "retrieval", "title": "pretrain"}
PANDA_VIDEO_COLUMNS = ("videoID", "url")
SAFE_NAME = re.compile(r"([\w-][\w .-]{0,200}/)*[\w-][\w .-]{0,200}")


def internvid(part: Part) -> None:
    rows = []
    for sample in part.samples:
        part.add_video(sample)
        blank = {"YoutubeID": _source_id(sample), "Start_timestamp": 0, "End_timestamp": 0, "Caption": sample.caption}
        for row in _given(sample, "internvid", "Caption") or [blank]:
            if not _is_unchanged(sample, "internvid"):
                start, end = _times(sample, None if row is blank else row["Start_timestamp"])
                row |= {"Start_timestamp": _clock(start, 2), "End_timestamp": _clock(end, 2)}
            rows.append(row)
    part.add_jsonl("internvid.jsonl", rows)


def panda70m(part: Part) -> None:
    by_video = defaultdict(list)
    for sample in part.samples:
        part.add_video(sample)
        blank = {"videoID": _source_id(sample), "url": sample.source, "timestamp": None, "caption": sample.caption}
        for row in _given(sample, "panda70m", "caption") or [blank | {"matching_score": None}]:
            if not _is_unchanged(sample, "panda70m"):
                row["timestamp"] = [_clock(time, 1) for time in _times(sample, (row["timestamp"] or [None])[0])]
                if "shot_boundary_detection" in row:
                    row["shot_boundary_detection"] = [[_clock(0, 1), _clock(sample.duration_s, 1)]]
            by_video[row["videoID"] if sample.given_layout == "panda70m" else sample.video_id].append(row)
    columns = columns_of(row for clips in by_video.values() for row in clips)
    rows = [
        {c: clips[0].get(c) if c in PANDA_VIDEO_COLUMNS else repr([clip.get(c) for clip in clips]) for c in columns}
        for clips in by_video.values()
    ]
    part.add_csv("panda70m.csv", rows)


def msrvtt(part: Part) -> None:
    flat: list[Row] = []
    test_list: list[Row] = []
    for sample, keeps_name in _with_media(part, "msrvtt", lambda row: f"videos/{row['video_id']}.mp4"):
        split = sample.split.replace("validation", "validate")
        blank = {"video_id": "", "caption": sample.caption, "url": sample.source, "start time": None, "split": split}
        for row in _given(sample, "msrvtt", "caption", "sentence") or [blank]:
            if not keeps_name:
                row["video_id"] = sample.clip_id
            if "start time" in row and not _is_unchanged(sample, "msrvtt"):
                row["start time"], row["end time"] = (round(time, 3) for time in _times(sample, row["start time"]))
            (test_list if "sentence" in row else flat).append(row)
    if flat:
        part.add_jsonl("msrvtt.jsonl", flat)
    if test_list:
        part.add_csv("msrvtt_test.csv", test_list)


def video_chatgpt(part: Part) -> None:
    rows = []
    for sample, keeps_name in _with_media(part, "video-chatgpt", lambda row: f"videos/{row['video_id']}.mp4"):
        given = _given(sample, "video-chatgpt")
        if not given or (sample.has_new_caption and not _is_unchanged(sample, "video-chatgpt")):
            given = [{"q": QUESTION, "a": sample.caption}]
        rows += [row if keeps_name else row | {"video_id": sample.clip_id} for row in given]
    part.add_json("video_chatgpt.json", rows)


def youku(part: Part) -> None:
    def file_column(row: Row) -> str:
        return next(column for column in YOUKU_FILES if column in row)

    subsets = defaultdict(list)
    for sample, keeps_name in _with_media(part, "youku", lambda row: str(row[file_column(row)])):
        blank = {"video_id:FILE": "", "title": sample.caption}
        for row in _given(sample, "youku", "golden_caption", "caption", "title") or [blank]:
            if not keeps_name:
                row[file_column(row)] = f"videos/{sample.clip_id}.mp4"
            subsets[next((name for column, name in YOUKU_SUBSETS.items() if column in row), "pretrain")].append(row)
    for name, rows in subsets.items():
        part.add_csv(f"{name}.csv", rows)


def _is_unchanged(sample: Sample, layout: str) -> bool:
    return sample.is_whole and sample.given_layout == layout


def _given(sample: Sample, layout: str, *caption_columns: str) -> list[Row]:
    """The clip's rows, if it came from this layout. A part of it that has a caption of its own gets one row."""
    rows = json.loads(sample.given_rows, object_hook=_without_folders) if sample.given_layout == layout else []
    if not (rows and caption_columns and sample.has_new_caption) or sample.is_whole:
        return rows
    column = next((column for column in caption_columns if column in rows[0]), caption_columns[0])
    return [rows[0] | {column: sample.caption} | {score: None for score in CAPTION_SCORES if score in rows[0]}]


def _without_folders(row: Row) -> Row:
    """A cell that is a local path keeps only the file's name, since an export gets passed on."""
    paths = {name: cell for name, cell in row.items() if isinstance(cell, str) and LOCAL_PATH.fullmatch(cell)}
    return row | {name: without_local_folders(path) for name, path in paths.items()}


def _with_media(part: Part, layout: str, name_of: Callable[[Row], str]) -> Iterator[tuple[Sample, bool]]:
    """Adds each clip under the name in its row if it can keep that, and tells whether it could."""
    names = [name_of(json.loads(s.given_rows)[0]) if _is_unchanged(s, layout) else "" for s in part.samples]
    uses = Counter(name.casefold() for name in names)
    for sample, name in zip(part.samples, names, strict=True):
        keeps_name = bool(SAFE_NAME.fullmatch(name)) and uses[name.casefold()] == 1 and not name.endswith(".csv")
        part.add_video(sample, name if keeps_name else None)
        yield sample, keeps_name


def _times(sample: Sample, given_start: str | float | None) -> tuple[float, float]:
    """In the video that the row refers to, of which the source may have been only the row's own piece."""
    shift = 0.0
    if given_start is not None:
        seconds = sum(float(field) * 60**n for n, field in enumerate(reversed(str(given_start).split(":"))))
        shift = seconds - float(sample.given_span.partition("-")[0] or 0)
    return max(0.0, sample.start_s + shift), sample.end_s + shift


def _clock(seconds: float, hour_digits: int) -> str:
    minutes, ms = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:0{hour_digits}d}:{minutes % 60:02d}:{ms / 1000:06.3f}"


def _source_id(sample: Sample) -> str:
    """YouTube's id if the source has one, else its file's name, which is how these layouts find their media."""
    return sample.source.partition("?v=")[2] or PurePosixPath(sample.source).stem
