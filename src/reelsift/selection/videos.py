"""Bounds that users set on whole videos."""

from reelsift.config.section import Bound
from reelsift.config.settings import Videos
from reelsift.records import Video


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
