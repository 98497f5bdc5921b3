"""The measures that every run takes. A new one is a file with a `Measure` of the stage `score`, and a line here."""

from reelsift.measures import camera, framing, hashes, movement, picture
from reelsift.measures.context import MeasureContext
from reelsift.video.stored_clip import StoredClip

MEASURES = [
    picture.MEASURE,
    movement.MEASURE,
    camera.MEASURE,
    framing.MEASURE,
    hashes.MEASURE,
]
COLUMNS = {name: kind for measure in MEASURES for name, kind in measure.columns.items()}


def measure_clip(context: MeasureContext, clip: StoredClip) -> dict[str, object]:
    """One clip through all the measures, so that its stills are decoded once."""
    columns: dict[str, object] = {}
    for measure in MEASURES:
        [reply] = measure.run(context, [clip])
        assert isinstance(reply.answer, dict)
        columns |= reply.answer
    return columns
