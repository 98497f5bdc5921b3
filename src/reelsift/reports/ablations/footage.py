"""Overlap by footage and not by `clip_id`, so that experiments which cut differently can be compared."""

import numpy as np
import pandas as pd

from reelsift.records import Floats

FRAMES_PER_VIDEO = 2**30
SPAN = ["video_id", "start_frame", "end_frame"]
HOLDS = 0.5  # An experiment has a clip if it has this share of the clip's frames.


def on_one_axis(clips: pd.DataFrame, videos: pd.Index) -> Floats:
    """The starts and ends of the clips, with all the videos laid one after another."""
    offsets = videos.get_indexer(clips["video_id"]) * float(FRAMES_PER_VIDEO)
    return clips[["start_frame", "end_frame"]].to_numpy(float) + offsets[:, None]


def covered(spans: Floats, by: Floats) -> Floats:
    """The share of each span that lies within `by`, whose spans do not overlap."""
    if not len(by):
        return np.zeros(len(spans))
    by = by[np.argsort(by[:, 0])]
    lengths = by[:, 1] - by[:, 0]
    so_far = np.interp(spans, by.ravel(), np.stack([lengths.cumsum() - lengths, lengths.cumsum()], axis=1).ravel())
    return (so_far[:, 1] - so_far[:, 0]) / (spans[:, 1] - spans[:, 0])
