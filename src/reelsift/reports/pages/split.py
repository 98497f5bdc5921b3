"""A timeline for each video: its shots, the transitions between them, and its clips' verdicts."""

from typing import Any

import pandas as pd

from reelsift.reports.pages.charts import histogram
from reelsift.reports.results import Results
from reelsift.reports.thumbnails import Gallery, file_name

MOST_VIDEOS, MOST_MARKS = 1000, 20_000


def content(results: Results, gallery: Gallery) -> dict[str, Any]:
    shots, clips = results.shots, results.clips
    videos = results.videos[results.videos["status"] == "ok"].head(MOST_VIDEOS)
    marks = videos["clips"] + shots["video_id"].value_counts().reindex(videos["video_id"], fill_value=0).to_numpy()
    most = MOST_MARKS // 5 if results.experiment else MOST_MARKS  # There may be many experiments.
    videos = videos[marks.cumsum() - marks < most].sort_values("source")
    clips = clips.loc[clips["video_id"].isin(videos["video_id"]), ["video_id", "start_s", "end_s", "verdict", "reason"]]
    shots_of = _by_video(shots[shots["video_id"].isin(videos["video_id"])])
    clips_of = _by_video(clips.assign(reason=clips["reason"].str.slice(0, 70)))
    titles = videos["title"].fillna("") if "title" in videos else [""] * len(videos)
    timelines = [
        {
            "name": file_name(video.source),
            "title": title[:120],
            "seconds": video.duration_s,
            "shots": shots_of.get(video.video_id, []),
            "clips": clips_of.get(video.video_id, []),
        }
        for video, title in zip(videos.itertuples(), titles, strict=True)
    ]
    return {
        "timelines": timelines,
        "shot_lengths": histogram(shots["end_s"] - shots["start_s"]),
        "clip_lengths": histogram(results.clips["duration_s"]),
        "detector": results.settings.split.detector,
    }


def _by_video(table: pd.DataFrame) -> dict[str, list[list[Any]]]:
    rows: dict[str, list[list[Any]]] = {}
    table = table.round(3).sort_values("start_s")
    for video_id, *row in zip(*(table[column].tolist() for column in table), strict=True):
        rows.setdefault(video_id, []).append(row)
    return rows
