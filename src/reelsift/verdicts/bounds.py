"""Bounds that users set on videos and on the columns of clips."""

from reelsift.config.section import Bound, suggest
from reelsift.config.settings import Settings, Videos
from reelsift.errors import ReelsiftError
from reelsift.measures import COLUMNS
from reelsift.records import Video

VIDEO_COLUMNS = ["width", "height", "fps"]
SPAN_COLUMNS = ["start_frame", "end_frame", "start_s", "end_s", "duration_s"]
REVIEW_COLUMNS = ["review_score", "review_confidence", "final_score"]
NUMERIC_COLUMNS = [
    *SPAN_COLUMNS, *VIDEO_COLUMNS, *(name for name, kind in COLUMNS.items() if kind is float), "rule_score",
    *REVIEW_COLUMNS,
]  # fmt: skip


def check_columns(settings: Settings) -> None:
    for column in settings.score.bounds:
        if column not in NUMERIC_COLUMNS:
            hint = suggest(column, NUMERIC_COLUMNS)
            raise ReelsiftError(f"in the configuration: score.bounds: '{column}' is not a numeric column; {hint}")


def video_filter_reason(video: Video, bounds: Videos) -> str:
    """Empty if the video is within bounds. What is not known breaks none."""
    bound: Bound
    for name, bound in bounds:
        value = getattr(video, name)
        if value is not None and bound.min is not None and value < bound.min:
            return f"{name} {value:g} is below videos.{name}.min ({bound.min:g})"
        if value is not None and bound.max is not None and value > bound.max:
            return f"{name} {value:g} is above videos.{name}.max ({bound.max:g})"
    return ""
