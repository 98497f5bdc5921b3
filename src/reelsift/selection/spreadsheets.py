"""The CSV files, made to be opened in a spreadsheet."""

import pandas as pd

CLIP_COLUMNS = ["clip_id", "episode_or_part", "start_time", "end_time", "duration", "source", "licence", "rule_score"]
REVIEW_COLUMNS = ["review_score", "review_confidence"]
WHERE_STATED = ["caption", "title", "season", "licence_status", "licence_url", "attribution"]
TO_FILL_IN = ["decision", "new_caption"]
MADE_HERE = ["episode_or_part", "start_time", "end_time", "duration", *TO_FILL_IN]


def selected_clips(clips: pd.DataFrame, extras: list[str]) -> pd.DataFrame:
    return _with_verdict(clips, "selected")[[*CLIP_COLUMNS, *REVIEW_COLUMNS, "review_reason", *WHERE_STATED, *extras]]


def review_required(clips: pd.DataFrame, extras: list[str]) -> pd.DataFrame:
    rows = _with_verdict(clips, "review").assign(**dict.fromkeys(TO_FILL_IN, ""))
    return rows[[*CLIP_COLUMNS, *REVIEW_COLUMNS, "reason", *TO_FILL_IN, *WHERE_STATED, *extras]]


def failed_videos(videos: pd.DataFrame) -> pd.DataFrame:
    rows = videos[videos["reason"] != ""].rename(columns={"episode": "episode_or_part"})
    return rows[
        ["video_id", "episode_or_part", "source", "licence", "status", "reason", "retry", "title", "attribution"]
    ]


def _with_verdict(clips: pd.DataFrame, verdict: str) -> pd.DataFrame:
    number_in_video = clips.groupby("video_id").cumcount() + 1
    rows = clips[clips["verdict"] == verdict]
    return rows.assign(
        episode_or_part=(rows["episode"] + "-").fillna("") + "P" + _padded(number_in_video[rows.index], 2),
        start_time=timecode(rows["start_s"]),
        end_time=timecode(rows["end_s"]),
        duration=timecode(rows["duration_s"]),
    )


def timecode(seconds: pd.Series) -> pd.Series:
    ms = (seconds * 1000).round().astype("int64")
    hours, minutes, whole = _padded(ms // 3_600_000, 2), _padded(ms // 60_000 % 60, 2), _padded(ms // 1000 % 60, 2)
    return hours + ":" + minutes + ":" + whole + "." + _padded(ms % 1000, 3)


def _padded(numbers: pd.Series, width: int) -> pd.Series:
    return numbers.astype("str").str.pad(width, fillchar="0")
