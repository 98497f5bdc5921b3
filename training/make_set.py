"""Makes edited videos with exact labels: python -m training.make_set FOOTAGE OUT COUNT [--web] [--held-out]"""

import json
import multiprocessing
from functools import cache, partial
from pathlib import Path

import cv2
import typer

from training.edit import Edit
from training.footage import photos, real_shots
from training.scenes import Material
from training.web_edit import WebEdit

HELD_OUT_SEEDS = 2_000_000
WEB_SEEDS = 4_000_000


def make_set(footage: Path, out: Path, count: int, held_out: bool = False, web: bool = False) -> None:
    """Videos that are already there are kept, so a set can be grown."""
    _material(footage, held_out)  # Loaded before the workers fork, so that they share it.
    out.mkdir(parents=True, exist_ok=True)
    index = out / "transitions.json"
    labels = json.loads(index.read_text()) if index.exists() else {}
    first = HELD_OUT_SEEDS * held_out + WEB_SEEDS * web
    seeds = [seed for seed in range(first, first + count) if _name(seed) not in labels]
    with multiprocessing.get_context("fork").Pool() as pool:
        for seed, label in zip(seeds, pool.imap(partial(_make, footage, out, held_out), seeds), strict=True):
            labels[_name(seed)] = label
            index.write_text(json.dumps(labels))


def _name(seed: int) -> str:
    return f"edit{seed:07d}.mp4"


@cache
def _material(footage: Path, held_out: bool) -> Material:
    cv2.setNumThreads(1)
    return Material(real_shots(footage, held_out), photos(held_out))


def _make(footage: Path, out: Path, held_out: bool, seed: int) -> dict:
    edit = WebEdit if seed >= WEB_SEEDS else Edit
    return edit(_material(footage, held_out), seed).save(out / _name(seed))


if __name__ == "__main__":
    typer.run(make_set)
