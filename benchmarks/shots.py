"""Transition F1, clip purity and yield, beside PySceneDetect's detectors."""

from pathlib import Path

import scenedetect

from benchmarks import peers
from benchmarks.common import NO_MODELS, reelsift_run, table
from benchmarks.jump_cuts import make_jump_cuts, wild_takes
from benchmarks.score_shots import score, score_run
from training.footage import CACHE, HELD_OUT, labelled_videos, labels_in
from training.make_set import make_set

HELD_OUT_EDITS = 100
HELD_OUT_WEB_EDITS = 40
PEERS = {"PySceneDetect Adaptive": scenedetect.AdaptiveDetector, "PySceneDetect Content": scenedetect.ContentDetector}
COLUMNS = {"F1": "f1", "recall": "recall", "gradual recall": "gradual_recall", "purity": "purity", "yield": "yield"}


def run(footage: Path, work: Path) -> str:
    rows = []
    for number, (name, videos) in enumerate(_sets(footage).items()):
        for method, figures in _results(videos, work / f"shots-{number}").items():
            size = f"{name}: {len(videos)} videos, {figures['transitions']} transitions, {figures['gradual']} gradual"
            # The videos with one jump cut hold no gradual transition, and their shots are too short for a clip.
            keys = COLUMNS.values() if figures["gradual"] else ["f1", "recall"]
            cells = [f"{figures[key]:.3f}" if key in keys else "" for key in COLUMNS.values()]
            rows.append([size if "reelsift" in method else "", method, *cells])
    return table(["set", "detector", *COLUMNS], rows)


def _sets(footage: Path) -> dict[str, dict[Path, dict]]:
    """Web video is measured if a folder `wild` lies beside `footage`."""
    make_set(footage, edits := CACHE / "held-out", HELD_OUT_EDITS, held_out=True)
    make_set(footage, web_edits := CACHE / "held-out-web", HELD_OUT_WEB_EDITS, held_out=True, web=True)
    real = labelled_videos(footage)
    sets = {
        "real": {video.path: video.label for video in real},
        "real, not trained on": {video.path: video.label for video in real if video.path.name in HELD_OUT},
        "edited, not trained on": labels_in(edits),
        "web edits, not trained on": labels_in(web_edits),
        "jump cuts in real takes": make_jump_cuts({video.path: video.shots for video in real}, CACHE / "jumps-real"),
    }
    if (wild := footage.with_name("wild")).is_dir():
        sets["wild"] = labels_in(wild)
        sets["jump cuts in wild takes"] = make_jump_cuts(wild_takes(wild), CACHE / "jumps-wild")
    return sets


def _results(videos: dict[Path, dict], out: Path) -> dict[str, dict]:
    labels = {path.name: label for path, label in videos.items()}
    reelsift_run(list(videos), out, NO_MODELS)
    results = {"**reelsift**": score_run(out, labels)}
    for peer, detector in PEERS.items():
        shots = {p.name: [(a.frame_num, b.frame_num) for a, b in peers.detection(str(p), detector)] for p in videos}
        clips = {
            file: [(round(a), round(b)) for shot in spans for a, b in peers.pieces(*shot, labels[file]["fps"])]
            for file, spans in shots.items()
        }
        results[peer] = score(labels, shots, clips)
    return results
