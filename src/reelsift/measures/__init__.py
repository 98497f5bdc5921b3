"""Raw numbers about a clip, from its stills and motion series. Thresholds are applied elsewhere."""

from reelsift.measures import camera, framing, hashes, movement, picture
from reelsift.measures.measure import ClipView

MEASURES = [picture.MEASURE, movement.MEASURE, camera.MEASURE, framing.MEASURE, hashes.MEASURE]
COLUMNS = {name: kind for measure in MEASURES for name, kind in measure.columns.items()}


def measure_clip(clip: ClipView) -> dict[str, object]:
    return {
        name: value for measure in MEASURES for name, value in zip(measure.columns, measure.compute(clip), strict=True)
    }
