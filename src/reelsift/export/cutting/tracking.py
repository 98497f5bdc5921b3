"""Where faces are in every frame, also in those in which the detector misses them."""

from collections.abc import Iterable, Sequence

import numpy as np

from reelsift.records import Floats, Image
from reelsift.video.isolation import report_progress

MARGIN = 0.25  # Of a face's size, on every side: hair, ears and chin.
HOLD_S = 1  # A face that turns away or comes into view is not detected, yet can be recognised.
DRIFT_PER_S = 1  # How far such a face is taken to move, in its own sizes.
REACH = 1.5  # A face this many sizes from an earlier one is the same face.

Track = dict[int, Floats]  # A face's box by frame.


def face_boxes(pictures: Iterable[Image], per_second: float) -> list[list[list[float]]]:
    """For each picture, the regions to hide, as shares of the frame."""
    from reelsift.measures.face_finder import find_faces

    found = []
    for picture in pictures:
        report_progress()
        height, width = picture.shape[:2]
        found.append([np.divide(box, (width, height, width, height)) for box in find_faces(picture)])
    return followed(found, per_second)


def followed(found: Sequence[Sequence[Floats]], per_second: float) -> list[list[list[float]]]:
    """Each face is carried across gaps of any length, and held before its first and after its last sighting."""
    regions: list[list[list[float]]] = [[] for _ in found]
    hold = round(HOLD_S * per_second)
    for track in _tracks(found):
        seen, boxes = np.array(list(track)), np.array(list(track.values()))
        frames = np.arange(max(0, seen[0] - hold), min(len(found), seen[-1] + hold + 1))
        guessed = np.column_stack([np.interp(frames, seen, edge) for edge in boxes.T])
        nearest = seen[np.rint(np.interp(frames, seen, np.arange(len(seen)))).astype(int)]
        unseen_s = np.minimum(np.abs(frames - nearest) / per_second, HOLD_S / 2)
        margins = (guessed[:, 2:] - guessed[:, :2]) * (MARGIN + DRIFT_PER_S * unseen_s[:, None])
        for frame, region in zip(frames, guessed + np.hstack([-margins, margins]), strict=True):
            regions[frame].append(region.tolist())
    return regions


def _tracks(found: Sequence[Sequence[Floats]]) -> list[Track]:
    tracks: list[Track] = []
    for frame, boxes in enumerate(found):
        for box in boxes:
            free = [(_distance(box, next(reversed(t.values()))), n) for n, t in enumerate(tracks) if frame not in t]
            distance, nearest = min(free, default=(np.inf, 0))
            if distance <= REACH:
                tracks[nearest][frame] = box
            else:
                tracks.append({frame: box})
    return tracks


def _distance(box: Floats, other: Floats) -> float:
    size = np.minimum(box[2:] - box[:2], other[2:] - other[:2])
    return float((np.abs(box - other) / np.maximum(np.tile(size, 2), 1e-6)).max())
