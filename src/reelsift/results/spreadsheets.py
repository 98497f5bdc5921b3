"""The CSV files, made to be opened in a spreadsheet."""

from pathlib import Path

import pandas as pd

from reelsift.storage.sheets import write_csv

CLIP_COLUMNS = ["clip_id", "episode_or_part", "start_time", "end_time", "duration", "source", "licence", "rule_score"]
REVIEW_COLUMNS = ["review_score", "review_confidence"]
WHERE_STATED = ["caption", "title", "season", "licence_status", "licence_url", "attribution"]
TO_FILL_IN = ["decision", "new_caption"]
MADE_HERE = ["episode_or_part", "start_time", "end_time", "duration", *TO_FILL_IN]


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
