"""The measures that every run takes, from the stills and motion series of a clip."""

from reelsift.measures import camera, framing, hashes, movement, picture
from reelsift.measures.view import ClipView

MEASURES = [picture.MEASURE, movement.MEASURE, camera.MEASURE, framing.MEASURE, hashes.MEASURE]
COLUMNS = {name: kind for measure in MEASURES for name, kind in measure.columns.items()}


def measure_clip(clip: ClipView) -> dict[str, object]:
    return {
        name: value for measure in MEASURES for name, value in zip(measure.columns, measure.compute(clip), strict=True)
    }
