"""Data-Juicer's JSONL: the n-th token of a kind in `text` stands for the n-th path of that kind."""

import json
import re

import numpy as np

from reelsift.export.formats.part import Part, Row, Sample
from reelsift.export.samples import one_line
from reelsift.records import STILLS_PER_CLIP
from reelsift.storage.scans import read_pictures

VIDEO, IMAGE, END = "<__dj__video>", "<__dj__image>", "<|__dj__eoc|>"


def write(part: Part) -> None:
    part.add_jsonl("dataset.jsonl", [_row(part, sample) for sample in part.samples])


def _row(part: Part, sample: Sample) -> Row:
    row = {"clip_id": sample.clip_id, "videos": [part.add_video(sample)], "text": _chunk(VIDEO, sample.caption)}
    if (mode := part.settings.interleave) == "none":
        return row
    texts = _frame_captions(sample) if mode != "speech" else []
    texts += _speech(sample) if mode != "captions" else []
    texts.sort(key=lambda text: text[0])  # At each still, its caption comes before what is said.
    stills = read_pictures(part.store.stills_file(sample.file), 0, sample.still_sizes)
    names = {n: part.add_bytes(f"images/{sample.clip_id}_{n}.jpg", stills[n]) for n in sorted(dict(texts))}
    chunks = "".join(_chunk(IMAGE, text) for _, text in texts)
    return row | {"images": [names[n] for n, _ in texts], "text": row["text"] + chunks}


def _chunk(token: str, text: str) -> str:
    as_text = re.sub(r"<(\|?__dj__)", r"< \1", text)  # A token within it would claim another's file.
    return one_line(f"{token} {as_text} {END}")


def _frame_captions(sample: Sample) -> list[tuple[int, str]]:
    captions = json.loads(sample.frame_captions or "[]")
    return _at_stills(sample, captions, np.linspace(0, 1, len(captions)).tolist())


def _speech(sample: Sample) -> list[tuple[int, str]]:
    """Speech has no times, so each sentence is placed by how much text comes before it."""
    sentences = re.split(r"(?<=[.!?])\s+|(?<=[\u3002\uff01\uff1f])", sample.speech)
    starts = np.cumsum([0, *map(len, sentences[:-1])]) / max(1, len(sample.speech))
    return _at_stills(sample, sentences, starts.tolist())


def _at_stills(sample: Sample, texts: list[str], shares: list[float]) -> list[tuple[int, str]]:
    """Texts at these shares of the clip, each with the file's nearest still. Those outside the file are dropped."""
    times = sample.clip_start_s + np.array(shares) * (sample.clip_end_s - sample.clip_start_s)
    stills = np.rint((times - sample.start_s) / sample.duration_s * (STILLS_PER_CLIP - 1)).astype(int).tolist()
    return [(n, text) for n, text in zip(stills, texts, strict=True) if text and 0 <= n < STILLS_PER_CLIP]
