"""Logos and other fixed overlays: edges that stay put while a video's shots change."""

import json
from collections.abc import Iterable, Iterator

import cv2
import numpy as np
import pandas as pd

from reelsift.config.settings import Settings
from reelsift.measures.columns import digest_of
from reelsift.measures.context import MeasureContext
from reelsift.measures.measure import Measure
from reelsift.models.request import ModelReply
from reelsift.records import Image
from reelsift.video.bars import Box
from reelsift.video.pictures import decode_jpeg
from reelsift.video.stored_clip import StoredClip, clips_of

MOST_CLIPS = 24
LEAST_VIEWS = 4  # With fewer unlike pictures, an overlay cannot be told from the scene.
ALIKE = 0.7
STEADY_SHARE = 0.75
LEAST_EDGE = 4  # Grey levels a pixel.
LEAST_EDGE_PIXELS = 0.0004  # Of the frame.
LEAST_DENSITY = 0.08  # Of a box. Edges that agree by chance are scattered.
LARGEST = 0.15


def overlays(settings: Settings) -> Measure:
    return Measure(
        name="overlays",
        stage="measure",
        rank=10,
        seconds_per_clip=0.1,
        columns={"overlays": str, "overlay_area": float},
        run=_run,
        keys=_key_of_video,
    )


def _key_of_video(clips: pd.DataFrame) -> pd.Series:
    joined = clips.groupby("video_id")["frames_key"].agg("".join)
    return clips["video_id"].map(digest_of(joined)).astype("str")


def _run(context: MeasureContext, clips: Iterable[StoredClip]) -> Iterator[ModelReply]:
    by_video = context.candidates.groupby("video_id")
    for clip in clips:
        own = by_video.get_group(clip.video_id)
        spread = own.iloc[np.unique(np.linspace(0, len(own) - 1, MOST_CLIPS).round().astype(int))]
        boxes = find_overlays(decode_jpeg(other.jpegs[3]) for other in clips_of(spread))
        area = sum((right - left) * (bottom - top) for left, top, right, bottom in boxes)
        yield ModelReply(clip.key, {"overlays": json.dumps(boxes), "overlay_area": area})


def find_overlays(stills: Iterable[Image]) -> list[Box]:
    """Boxes as shares of the frame, from stills of one video."""
    views = _unlike(np.asarray(cv2.cvtColor(still, cv2.COLOR_BGR2GRAY), np.uint8) for still in stills)
    if len(views) < LEAST_VIEWS:
        return []
    height, width = views[0].shape
    steady = np.zeros((height, width), np.uint8)
    for across, line in (1, (height // 4 + 1, 1)), (0, (1, width // 4 + 1)):
        slopes = np.stack([cv2.Sobel(view, cv2.CV_16S, across, 1 - across) for view in views]) // 8
        agreeing = np.maximum((slopes >= LEAST_EDGE).sum(axis=0), (slopes <= -LEAST_EDGE).sum(axis=0))
        edges = (agreeing >= max(LEAST_VIEWS, STEADY_SHARE * len(views))).astype(np.uint8)
        # The borders of black bars stay put too, but are long straight lines.
        lines = (cv2.blur(edges.astype(np.float32), line[::-1]) > 0.8).any(axis=1 - across, keepdims=True)
        steady |= edges & (cv2.dilate(lines.astype(np.uint8), np.ones((5, 5), np.uint8)) == 0)
    reach = max(3, round(max(width, height) / 50)) | 1
    count, labels, places, _ = cv2.connectedComponentsWithStats(cv2.dilate(steady, np.ones((reach, reach), np.uint8)))
    edge_pixels = np.bincount(labels[steady > 0], minlength=count)
    return [
        (round(x / width, 4), round(y / height, 4), round((x + w) / width, 4), round((y + h) / height, 4))
        for (x, y, w, h, _), pixels in zip(places[1:].tolist(), edge_pixels[1:], strict=True)
        if pixels >= max(LEAST_EDGE_PIXELS * steady.size, LEAST_DENSITY * w * h)
        and min(w, h) > reach + 3
        and w * h <= LARGEST * steady.size
    ]


def _unlike(greys: Iterable[Image]) -> list[Image]:
    """One picture of each view: a fixed camera keeps everything put."""
    views, outlines = [], []
    for grey in greys:
        height, width = grey.shape
        middle = grey[height // 5 : height - height // 5, width // 5 : width - width // 5]
        outline = cv2.resize(middle, (24, 16), interpolation=cv2.INTER_AREA).astype(float).ravel()
        if outline.std() > 3:
            outlines.append((outline - outline.mean()) / outline.std())
            if all((outlines[-1] * other).mean() < ALIKE for other in outlines[:-1]):
                views.append(grey)
    return views
