"""How fast and how right the content measures are."""

import hashlib
import json
import os
import time
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import pandas as pd

from benchmarks import content_examples as examples
from benchmarks.common import NO_MODELS, reelsift_run, table
from benchmarks.content_examples import MOVES, SCENES, SENTENCES
from reelsift.config.experiments import merged
from reelsift.config.load import validate
from reelsift.measures.aesthetic import LAYERS
from reelsift.measures.context import MeasureContext
from reelsift.measures.registry import STAGES, measures_of
from reelsift.measures.speech import WORD
from reelsift.selection.candidates import Candidates
from reelsift.selection.steps import steps, with_answers
from reelsift.stages.model_jobs import take_steps
from reelsift.storage.packs import journals_of_packs
from reelsift.workflow.latest import latest_results

EVERY_CLIP = [
    *NO_MODELS, "dedup.enabled=false", "score.min_score=0",
    "score.reject={dark: null, blown_out: null, blank: null, blurred: null, static: null, shaking: null}",
]  # fmt: skip
WHOLE_FILES = ["split.detector=fixed"]
# A classifier of the same architecture as those of nsfw and watermark.
BOTTLES = {"bottles": {"model": "google/vit-base-patch16-224", "label": "water bottle"}}


def speed(footage: Path, work: Path) -> str:
    """Without loading the models: each measure's first answer is left out, and the pace is that of the others."""
    spoken = [examples.with_sound(footage, work, number, "speech over music") for number in range(5)]
    measures = ["faces", "text_area", "overlays", "tags", "speech", "caption", "aesthetic"]
    reelsift_run(spoken, work / "speed", [*EVERY_CLIP, *WHOLE_FILES])
    before = latest_results(work / "speed")
    changes = {
        "measures": measures,
        "content": {"classifiers": BOTTLES, "vocabulary": examples.TAGS, "aesthetic": _random_head(work)},
    }
    settings = validate(merged(before.settings.model_dump(), changes))
    cores, rates, candidates = len(os.sched_getaffinity(0)), {}, Candidates(before.packs)
    context = MeasureContext(before.layout, cores)
    context.videos = {video.video_id: video for video in candidates.videos(settings)}
    nothing_removed = pd.DataFrame(columns=["verdict", "reason", "duplicate_of"], dtype="str")
    clips = candidates.deduplicated(
        validate(merged(before.settings.model_dump(), {"measures": ["speech"]})), nothing_removed, False
    )

    def in_two_parts(all_steps):
        for step in all_steps:
            yield replace(step, pending=step.pending[:1])
            started = time.perf_counter()
            yield replace(step, pending=step.pending[1:])
            rates[step.measure.name] = (len(step.pending) - 1) / (time.perf_counter() - started)

    for stage in STAGES:
        own = steps(candidates, stage, [(settings, clips)], are_taken=True)
        take_steps(in_two_parts(own), measures_of(settings, stage), candidates, context, work / "receipt.json")
        clips = with_answers(candidates, stage, settings, clips)
    rows = [
        [
            m.name.replace("bottles", "an image classifier"),
            ", ".join(w.name for w in m.weights if not w.sha256),
            f"{rates[m.name]:.3g}",
        ]
        for m in measures_of(settings)
    ]
    return table(["measure", "model", f"clips a second on {cores} cores"], rows)


def _random_head(work: Path) -> dict[str, str]:
    """Of the shape of LAION's, which costs the same."""
    import torch

    widths = zip(LAYERS, pairwise([768, 1024, 128, 64, 16, 1]), strict=True)
    layers = torch.nn.ModuleDict({str(number): torch.nn.Linear(*shape) for number, shape in widths})
    torch.save(layers.state_dict(prefix="layers."), head := work / "head.pth")
    return {"head": str(head), "sha256": hashlib.sha256(head.read_bytes()).hexdigest()}


def accuracy(footage: Path, work: Path) -> str:
    parts = _camera, _text, _overlays, _pictures, _speech
    rows = [row for part in parts for row in part(footage, work)]
    return table(["measure", "counts as found when", "positives", "negatives", "precision", "recall"], rows)


def _clips(sources: list, out: Path, *settings: str) -> pd.DataFrame:
    reelsift_run(sources, out, [*EVERY_CLIP, *settings])
    clips = pd.read_parquet(out / "clips.parquet")
    paths = clips["source"].map(Path)
    return clips.assign(kind=paths.map(lambda path: path.parent.name), name=paths.map(lambda path: path.stem))


def _row(measure: str, rule: str, truth: pd.Series, found: pd.Series) -> list:
    right = (truth & found).sum()
    return [
        measure,
        rule,
        truth.sum(),
        (~truth).sum(),
        f"{right / max(found.sum(), 1):.2f}",
        f"{right / truth.sum():.2f}",
    ]


def _camera(footage: Path, work: Path) -> list[list]:
    steady = [name for name, scene in SCENES.items() if scene.is_steady]
    videos = [examples.scene_video(footage, name, move, filters) for name in steady for move, filters in MOVES.items()]
    clips = _clips(videos, work / "camera", *WHOLE_FILES)
    is_right = clips["kind"] == clips["camera_motion"] + " " + clips["camera_direction"]
    rows = []
    for motion in dict.fromkeys(move.split()[0] for move in MOVES):
        truth = clips["kind"].str.startswith(motion)
        found = (clips["camera_motion"] == motion) & (is_right | ~truth)
        rows.append(_row("`camera_motion`", f"`{motion}`, direction included", truth, found))
    return rows


def _text(footage: Path, work: Path) -> list[list]:
    videos = [make(footage, name) for name in SCENES for make in (examples.scene_video, examples.subtitled)]
    clips = _clips(videos, work / "text", *WHOLE_FILES, "measures=[text_area]")
    return [_row("`text_area`", "above 0.01", clips["kind"] == "subtitled", clips["text_area"] > 0.01)]


def _overlays(footage: Path, work: Path) -> list[list]:
    marked = [examples.with_logo(footage, film, opacity) for film in examples.FILMS for opacity in (1, 0.5)]
    videos = _clips([footage, *marked], work / "overlays", "measures=[overlays]").drop_duplicates("source")
    x, y = examples.LOGO_AT
    boxes, truth = videos["overlays"].map(json.loads), videos["kind"].str.startswith("logo")
    only_the_logo = boxes.map(lambda own: len(own) == 1 and own[0][0] < x < own[0][2] and own[0][1] < y < own[0][3])
    return [_row("`overlays`", "one box, on the logo", truth, only_the_logo.where(truth, boxes.map(bool)))]


def _pictures(footage: Path, work: Path) -> list[list]:
    from reelsift.models.embedder import Embedder
    from reelsift.models.hub import model_folder
    from reelsift.models.vectors import FrameVectors

    topics = {f"about_{name}": scene.caption for name, scene in SCENES.items()}
    content = json.dumps({"topics": topics, "classifiers": BOTTLES})
    videos = [examples.scene_video(footage, name) for name in SCENES]
    clips = _clips(videos, work / "pictures", *WHOLE_FILES, "measures=[faces, tags]", f"content={content}")
    scenes = pd.DataFrame([SCENES[name] for name in clips["name"]])
    tagged = pd.DataFrame(
        (scene.tag == tag, tag in found.split(", "))
        for scene, found in zip(scenes.itertuples(), clips["tags"], strict=True)
        for tag in examples.TAGS
    )
    pairs = clips.melt("name", list(topics))
    is_own = pairs["variable"] == "about_" + pairs["name"]

    results = latest_results(work / "pictures")
    folder = model_folder(results.settings.embed.model)
    texts = Embedder(folder, 2).embed_texts([scene.caption for scene in SCENES.values()])
    stored = Candidates(results.packs).measured(results.settings)
    names = dict(zip(stored["frames_key"], (Path(source).stem for source in stored["source"]), strict=True))
    similar = pd.DataFrame(
        (names[key] == name, cosine)
        for (key,), frames in FrameVectors(results.settings, journals_of_packs(results.packs), str(folder), 2).of(
            stored
        )
        for name, cosine in zip(SCENES, texts @ frames[0].mean(axis=0, dtype="float32"), strict=True)
    )
    return [
        _row("`faces`", "at least 1", scenes["has_face"], clips["faces"] >= 1),
        _row("`tags`", "the tag is listed", tagged[0], tagged[1]),
        _row("`topics`", "at least 3", is_own, pairs["value"] >= 3),
        _row("`text_similarity`", "at least 0.1", similar[0], similar[1] >= 0.1),
        _row("ViT's `water bottle`", "above 0.2", clips["name"] == "bottles", clips["bottles"] > 0.2),
    ]


def _speech(footage: Path, work: Path) -> list[list]:
    kinds = {"speech": 7, "speech over music": 7, "music": 7, "noise": 2, "silence": 1}
    videos = [examples.with_sound(footage, work, n, kind) for kind, count in kinds.items() for n in range(count)]
    clips = _clips(videos, work / "speech", *WHOLE_FILES, "measures=[speech]")
    truth = clips["kind"].str.startswith("speech")

    def words(text: str) -> set[str]:
        return set(WORD.findall(text.lower()))

    said = clips["name"].map(lambda number: words(SENTENCES[int(number)]))
    is_right = pd.Series(
        [len(own & heard) > len(own) / 2 for own, heard in zip(said, clips["speech"].map(words), strict=True)]
    )
    return [
        _row(
            "`speech`",
            "most words are right; any word on a negative",
            truth,
            is_right.where(truth, clips["speech"] != ""),
        )
    ]
