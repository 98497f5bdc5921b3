"""The CSV files, made to be opened in a spreadsheet."""

from pathlib import Path

import pandas as pd

from reelsift.results.episodes import episode_label
from reelsift.storage.files import atomic

CLIP_COLUMNS = ["clip_id", "episode_or_part", "start_time", "end_time", "duration", "source", "licence", "rule_score"]
REVIEW_COLUMNS = ["review_score", "review_confidence"]
ROWS_AT_ONCE = 200_000


def write_spreadsheets(folder: Path, videos: pd.DataFrame, clips: pd.DataFrame) -> None:
    episodes = videos.set_index("video_id")["source"].map(episode_label).astype("str")
    part = clips.groupby("video_id").cumcount() + 1
    for name, verdict, last in ("selected_clips", "selected", "review_reason"), ("review_required", "review", "reason"):
        rows = clips[clips["verdict"] == verdict]
        episode = rows["video_id"].map(episodes).astype("str")
        rows = rows.assign(
            episode_or_part=episode.where(episode == "", episode + "-") + "P" + _padded(part[rows.index], 2),
            start_time=timecode(rows["start_s"]),
            end_time=timecode(rows["end_s"]),
            duration=timecode(rows["duration_s"]),
            licence="",  # A local file does not state one.
        )
        to_fill_in = {"decision": "", "new_caption": ""} if verdict == "review" else {}
        write_csv(folder / f"{name}.csv", rows[[*CLIP_COLUMNS, *REVIEW_COLUMNS, last]].assign(**to_fill_in))

    rows = videos[videos["reason"] != ""]
    rows = rows.assign(episode_or_part=rows["video_id"].map(episodes), licence="")
    write_csv(
        folder / "failed_videos.csv",
        rows[["video_id", "episode_or_part", "source", "licence", "status", "reason", "retry"]],
    )


def timecode(seconds: pd.Series) -> pd.Series:
    ms = (seconds * 1000).round().astype("int64")
    hours, minutes, whole = _padded(ms // 3_600_000, 2), _padded(ms // 60_000 % 60, 2), _padded(ms // 1000 % 60, 2)
    return hours + ":" + minutes + ":" + whole + "." + _padded(ms % 1000, 3)


def _padded(numbers: pd.Series, width: int) -> pd.Series:
    return numbers.astype("str").str.pad(width, fillchar="0")


def write_csv(path: Path, table: pd.DataFrame) -> None:
    # File names and models' words must not be run as formulas.
    texts = {name: table[name].str.replace(r"^(\s*[=+\-@])", r"'\1", regex=True) for name in table.select_dtypes("str")}
    with atomic(path) as draft:
        table.assign(**texts).to_csv(
            draft, index=False, encoding="utf-8-sig", lineterminator="\r\n", chunksize=ROWS_AT_ONCE
        )
