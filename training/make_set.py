"""Makes a folder of edited videos with exact labels: python -m training.make_set FOOTAGE OUT COUNT [--held-out]"""

import json
import multiprocessing
from functools import cache, partial
from pathlib import Path

import cv2
import typer

from training.edit import Edit
from training.footage import photos, real_shots
from training.scenes import Material

HELD_OUT_SEEDS = 2_000_000


def make_set(footage: Path, out: Path, count: int, held_out: bool = False) -> None:
    """Videos that are already there are kept, so a set can be grown."""
    _material(footage, held_out)  # Loaded before the workers fork, so that they share it.
    out.mkdir(parents=True, exist_ok=True)
    index = out / "transitions.json"
    labels = json.loads(index.read_text()) if index.exists() else {}
    seeds = [seed for number in range(count) if _name(seed := number + HELD_OUT_SEEDS * held_out) not in labels]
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
    return Edit(_material(footage, held_out), seed).save(out / _name(seed))


if __name__ == "__main__":
    typer.run(make_set)
