"""The share of the frame under text that can be read, and that text."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import cv2
import numpy as np
import pandas as pd

from reelsift.config.settings import Settings
from reelsift.measures.measure import Measure, Workbench, each_clip
from reelsift.models.request import ModelReply
from reelsift.storage.scans import read_stills
from reelsift.video.pictures import decode_jpeg

# Foliage and faces get large boxes too, but are read as one doubtful letter.
LEAST_CHARACTERS = 2
LEAST_CONFIDENCE = 0.85
READ_FRAMES = (1, 3, 4)


def text_area(settings: Settings) -> Measure:
    return Measure("text_area", "measure", 50, 1, {"text_area": float, "ocr_text": str}, _run)


def _run(bench: Workbench, clips: pd.DataFrame) -> Iterator[ModelReply]:
    return each_clip(partial(_measure, bench.loaded("rapidocr", partial(_reader, bench.threads))), clips)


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


def _measure(reader: Any, clip: Any) -> dict[str, Any]:
    stills, shares, lines = read_stills(clip), [], []
    for still in (decode_jpeg(stills[index]) for index in READ_FRAMES):
        found, covered = reader(still), np.zeros(still.shape[:2], np.uint8)
        for box, text, confidence in zip(found.boxes, found.txts, found.scores, strict=True) if found.txts else ():
            if confidence >= LEAST_CONFIDENCE and sum(map(str.isalnum, text)) >= LEAST_CHARACTERS:
                cv2.fillConvexPoly(covered, np.rint(box).astype(np.int32), (1,))
                lines.append(text.strip())
        shares.append(covered.mean())
    return {"text_area": float(np.mean(shares)), "ocr_text": "\n".join(dict.fromkeys(lines))}
