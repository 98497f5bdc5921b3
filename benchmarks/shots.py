"""Transition F1, clip purity and yield, beside PySceneDetect's detectors."""

import json
from pathlib import Path

import scenedetect

from benchmarks import peers
from benchmarks.common import NO_MODELS, reelsift_run, table
from benchmarks.score_shots import score, score_run
from training.footage import CACHE, HELD_OUT, labelled_videos
from training.make_set import make_set

HELD_OUT_EDITS = 100
PEERS = {"PySceneDetect Adaptive": scenedetect.AdaptiveDetector, "PySceneDetect Content": scenedetect.ContentDetector}


def run(footage: Path, work: Path) -> str:
    make_set(footage, edits := CACHE / "held-out", HELD_OUT_EDITS, held_out=True)
    real = {video.path: video.label for video in labelled_videos(footage)}
    sets = {
        "real": real,
        "real, not trained on": {path: label for path, label in real.items() if path.name in HELD_OUT},
        "edited, not trained on": {
            edits / n: label for n, label in json.loads((edits / "transitions.json").read_text()).items()
        },
    }
    rows = []
    for number, (name, videos) in enumerate(sets.items()):
        labels = {path.name: label for path, label in videos.items()}
        reelsift_run(list(videos), work / f"shots-{number}", NO_MODELS)
        results = {"**reelsift**": score_run(work / f"shots-{number}", labels)}
        for peer, detector in PEERS.items():
            shots = {p.name: [(a.frame_num, b.frame_num) for a, b in peers.detection(str(p), detector)] for p in videos}
            clips = {
                file: [(round(a), round(b)) for shot in spans for a, b in peers.pieces(*shot, labels[file]["fps"])]
                for file, spans in shots.items()
            }
            results[peer] = score(labels, shots, clips)
        for method, figures in results.items():
            size = f"{name}: {len(videos)} videos, {figures['transitions']} transitions, {figures['gradual']} gradual"
            rows.append(
                [
                    size if "reelsift" in method else "",
                    method,
                    *(f"{figures[k]:.3f}" for k in ("f1", "gradual_recall", "purity", "yield")),
                ]
            )
    return table(["set", "detector", "F1", "gradual recall", "purity", "yield"], rows)
