"""What the camera does. Speeds are in percent a second: of the frame's diagonal, or for zoom of the picture's size."""

import numpy as np

from reelsift.measures.measure import Measure, each_clip
from reelsift.measures.movement import STEPS_PER_RUN, undone_travel
from reelsift.video.motion import PAIR_SECONDS
from reelsift.video.stored_clip import StoredClip

LEAST_TRAVEL = 1.0
LEAST_ZOOM = 1.5
LEAST_SHAKE = 2.5


def _measure(clip: StoredClip) -> dict[str, object]:
    motion = clip.motion
    if not motion.gap_s:
        return {"camera_motion": "static", "camera_direction": "", "pan_speed": 0, "tilt_speed": 0, "zoom_speed": 0}
    # The camera turns against the background's travel.
    steps = np.array([motion.pan, motion.tilt, motion.zoom]) * [[-1], [1], [1]]
    # Over runs of steps, within which a shake cancels out.
    runs = np.lib.stride_tricks.sliding_window_view(steps / motion.gap_s, min(STEPS_PER_RUN, steps.shape[1]), axis=1)
    pan, tilt, zoom = np.median(runs.mean(axis=2), axis=1).tolist()
    strengths = {
        ("static", ""): 1.0,
        ("pan", "right" if pan > 0 else "left"): abs(pan) / LEAST_TRAVEL,
        ("tilt", "up" if tilt > 0 else "down"): abs(tilt) / LEAST_TRAVEL,
        ("zoom", "in" if zoom > 0 else "out"): abs(zoom) / LEAST_ZOOM,
        ("shake", ""): undone_travel(steps[0] + 1j * steps[1]) / PAIR_SECONDS / LEAST_SHAKE,
    }
    kind, direction = max(strengths, key=strengths.__getitem__)
    return {
        "camera_motion": kind,
        "camera_direction": direction,
        "pan_speed": pan,
        "tilt_speed": tilt,
        "zoom_speed": zoom,
    }


MEASURE = Measure(
    name="camera",
    stage="score",
    columns={
        "camera_motion": str,
        "camera_direction": str,
        "pan_speed": float,
        "tilt_speed": float,
        "zoom_speed": float,
    },
    run=each_clip(_measure),
)
