"""The share of the frame under text that can be read, and that text."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import cv2
import numpy as np

from reelsift.config.settings import Settings
from reelsift.measures.context import MeasureContext
from reelsift.measures.measure import Measure
from reelsift.models.request import ModelReply
from reelsift.video.pictures import decode_jpeg
from reelsift.video.stored_clip import StoredClip

# Foliage and faces get large boxes too, but are read as one doubtful letter.
LEAST_CHARACTERS = 2
LEAST_CONFIDENCE = 0.85
READ_FRAMES = (1, 3, 4)


def text_area(settings: Settings) -> Measure:
    return Measure(
        name="text_area",
        stage="measure",
        rank=50,
        seconds_per_clip=1,
        columns={"text_area": float, "ocr_text": str},
        run=_run,
    )


def _run(context: MeasureContext, clips: Iterable[StoredClip]) -> Iterator[ModelReply]:
    reader = context.loaded("rapidocr", partial(_reader, context.threads))
    return (ModelReply(clip.key, _measure(reader, clip)) for clip in clips)


def _reader(threads: int) -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(
        params={
            "Global.log_level": "error",
            "Global.use_cls": False,
            "Det.limit_side_len": 288,  # Of the shorter side; the default would enlarge the frame sixfold.
            "EngineConfig.onnxruntime.intra_op_num_threads": threads,
            "EngineConfig.onnxruntime.inter_op_num_threads": 1,
        }
    )


def _measure(reader: Any, clip: StoredClip) -> dict[str, Any]:
    stills, shares, lines = clip.jpegs, [], []
    for still in (decode_jpeg(stills[index]) for index in READ_FRAMES):
        found, covered = reader(still), np.zeros(still.shape[:2], np.uint8)
        for box, text, confidence in zip(found.boxes, found.txts, found.scores, strict=True) if found.txts else ():
            if confidence >= LEAST_CONFIDENCE and sum(map(str.isalnum, text)) >= LEAST_CHARACTERS:
                cv2.fillConvexPoly(covered, np.rint(box).astype(np.int32), (1,))
                lines.append(text.strip())
        shares.append(covered.mean())
    return {"text_area": float(np.mean(shares)), "ocr_text": "\n".join(dict.fromkeys(lines))}
