"""Clips as cards, each with its frames side by side in one small picture."""

import base64
from pathlib import Path, PurePosixPath
from typing import Any

import cv2
import numpy as np
import pandas as pd

from reelsift.records import STILLS_PER_CLIP
from reelsift.reports.results import Results
from reelsift.reports.stored_frames import StoredFrames
from reelsift.video.pictures import encode_jpeg

WIDTH, HEIGHT = 192, 108
MOST_BYTES = 15_000  # With the pages' counts of cards, this bounds the size of a report.
QUALITIES = (62, 45, 30, 15, 5)
MOST_CHARACTERS = 300
TEXTS = ("verdict", "reason", "review_reason", "caption", "title", "licence")
NUMBERS = ("start_s", "end_s", "review_score", "review_confidence", "final_score", "width", "height")
Card = dict[str, Any]


class Thumbnails:
    """Made once for all the experiments that cut their clips alike."""

    def __init__(self) -> None:
        self._stored: dict[tuple[Path, ...], StoredFrames] = {}
        self._made: dict[tuple[StoredFrames, str], str] = {}

    def stored(self, results: Results) -> StoredFrames:
        return self._stored.setdefault(tuple(pack.clips for pack in results.packs), StoredFrames(results.packs))

    def base64(self, stored: StoredFrames, clip_id: str) -> str:
        if (stored, clip_id) not in self._made:
            self._made[stored, clip_id] = base64.b64encode(sprite(stored.stills(clip_id))).decode()
        return self._made[stored, clip_id]


class Gallery:
    """The cards of one page. A clip that it shows twice has one picture."""

    def __init__(self, thumbnails: Thumbnails, results: Results) -> None:
        self._thumbnails = thumbnails
        self.stored = thumbnails.stored(results)
        self.pictures: list[str] = []
        self._numbers: dict[str, int] = {}

    def cards(self, clips: pd.DataFrame, results: Results | None = None) -> list[Card]:
        """With `results`, the clips are another experiment's than the page's own."""
        stored = self._thumbnails.stored(results) if results else self.stored
        cards = describe(clips, MOST_CHARACTERS)
        for card in cards:
            card["picture"] = self._numbers.setdefault(card["clip_id"], len(self.pictures))
            if card["picture"] == len(self.pictures):
                self.pictures.append(self._thumbnails.base64(stored, card["clip_id"]))
        return cards


def describe(clips: pd.DataFrame, most_characters: int | None = None) -> list[Card]:
    """Plain values, with None or an empty text for what is missing."""
    columns = {name: clips[name].tolist() for name in ("clip_id", "source", "tags", *TEXTS, *NUMBERS) if name in clips}
    cards = []
    for values in zip(*columns.values(), strict=True):
        row = dict(zip(columns, values, strict=True))
        tags = row.get("tags")
        cards.append(
            {name: row[name][:most_characters] if isinstance(row.get(name), str) else "" for name in TEXTS}
            | {name: None if pd.isna(row[name]) else row[name] for name in NUMBERS}
            | {"clip_id": row["clip_id"], "name": file_name(row["source"])}
            | {"tags": [tag[:40] for tag in tags.split(", ")[:8]] if isinstance(tags, str) else []}
        )
    return cards


def file_name(source: str) -> str:
    return PurePosixPath(source).name[:120]


def sprite(stills: list[bytes]) -> bytes:
    sheet = np.zeros((HEIGHT, WIDTH * STILLS_PER_CLIP, 3), np.uint8)
    for place in range(STILLS_PER_CLIP if stills else 0):
        jpeg = np.frombuffer(stills[place * len(stills) // STILLS_PER_CLIP], np.uint8)
        picture = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_REDUCED_COLOR_2))
        scale = min(WIDTH / picture.shape[1], HEIGHT / picture.shape[0])
        height, width = (max(1, int(side * scale)) for side in picture.shape[:2])
        top, left = (HEIGHT - height) // 2, place * WIDTH + (WIDTH - width) // 2
        method = cv2.INTER_AREA if scale < 0.5 else cv2.INTER_LINEAR
        sheet[top : top + height, left : left + width] = cv2.resize(picture, (width, height), interpolation=method)
    for quality in QUALITIES:
        if len(encoded := encode_jpeg(sheet, quality)) <= MOST_BYTES:
            break
    return encoded
