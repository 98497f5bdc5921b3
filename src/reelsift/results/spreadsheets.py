"""The CSV files, made to be opened in a spreadsheet."""

import codecs
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from reelsift.storage.files import atomic

CLIP_COLUMNS = ["clip_id", "episode_or_part", "start_time", "end_time", "duration", "source", "licence", "rule_score"]
REVIEW_COLUMNS = ["review_score", "review_confidence"]
WHERE_STATED = ["caption", "title", "season", "licence_status", "licence_url", "attribution"]
TO_FILL_IN = ["decision", "new_caption"]
MADE_HERE = ["episode_or_part", "start_time", "end_time", "duration", *TO_FILL_IN]
FORMULA = r"^(\s*[=+\-@])"


def write_spreadsheets(folder: Path, videos: pd.DataFrame, clips: pd.DataFrame, extras: list[str]) -> None:
    part = clips.groupby("video_id").cumcount() + 1
    for name, verdict, last in ("selected_clips", "selected", "review_reason"), ("review_required", "review", "reason"):
        rows = clips[clips["verdict"] == verdict]
        rows = rows.assign(
            episode_or_part=(rows["episode"] + "-").fillna("") + "P" + _padded(part[rows.index], 2),
            start_time=timecode(rows["start_s"]),
            end_time=timecode(rows["end_s"]),
            duration=timecode(rows["duration_s"]),
        )
        to_fill_in = TO_FILL_IN if verdict == "review" else []
        columns = [*CLIP_COLUMNS, *REVIEW_COLUMNS, last, *to_fill_in, *WHERE_STATED, *extras]
        write_csv(folder / f"{name}.csv", rows.assign(**dict.fromkeys(to_fill_in, ""))[columns])

    rows = videos[videos["reason"] != ""].rename(columns={"episode": "episode_or_part"})
    columns = ["video_id", "episode_or_part", "source", "licence", "status", "reason", "retry", "title", "attribution"]
    write_csv(folder / "failed_videos.csv", rows[columns])


def timecode(seconds: pd.Series) -> pd.Series:
    ms = (seconds * 1000).round().astype("int64")
    hours, minutes, whole = _padded(ms // 3_600_000, 2), _padded(ms // 60_000 % 60, 2), _padded(ms // 1000 % 60, 2)
    return hours + ":" + minutes + ":" + whole + "." + _padded(ms % 1000, 3)


def _padded(numbers: pd.Series, width: int) -> pd.Series:
    return numbers.astype("str").str.pad(width, fillchar="0")


def write_csv(path: Path, table: pd.DataFrame) -> None:
    with atomic(path) as draft:
        append_csv(draft, table)


def append_csv(path: Path, table: pd.DataFrame) -> None:
    # File names, users' columns and models' words must not be run as formulas.
    rows = pa.Table.from_pandas(table, preserve_index=False)
    rows = pa.table(
        [_as_text_only(column) for column in rows.columns], _as_text_only(pa.array(rows.column_names)).to_pylist()
    )
    with path.open("ab") as file:
        is_new = not file.tell()
        file.write(codecs.BOM_UTF8 if is_new else b"")
        pa.csv.write_csv(rows, file, pa.csv.WriteOptions(include_header=is_new, eol="\r\n"))


def _as_text_only(column: Any) -> Any:
    is_text = pa.types.is_string(column.type) or pa.types.is_large_string(column.type)
    return pc.replace_substring_regex(column, FORMULA, r"'\1") if is_text else column
