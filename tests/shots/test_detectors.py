import json

import pytest
import scenedetect

from benchmarks.score_shots import score
from tests.support.media import ffmpeg, scanned

SAME = "scale=320:180,setsar=1,fps=25,settb=1/25"


def test_the_reference_footage_is_split_cleanly(shared):
    labels = json.loads((shared / "footage" / "transitions.json").read_text())
    results = {name: scanned(shared / "footage" / name) for name in labels}
    figures = score(
        labels, *({name: getattr(r, kind) for name, r in results.items()} for kind in ("shot_spans", "clip_spans"))
    )
    targets = {"f1": 0.97, "gradual_recall": 0.9, "purity": 0.97, "yield": 0.92}
    assert {name: figures[name] for name, least in targets.items() if figures[name] < least} == {}


@pytest.mark.parametrize("transition", ["fade", "fadeblack", "fadewhite", "wipeleft", "radial"])
def test_a_gradual_transition_is_in_neither_shot(tmp_path, demo, transition):
    graph = f"[0]{SAME}[a];[1]{SAME}[b];[a][b]xfade={transition}:duration=1:offset=3"
    first, second = scanned(
        ffmpeg(
            f"-an -lavfi {graph} -pix_fmt yuv420p", tmp_path / "t.mp4", demo["bigbuckbunny"], demo["carphone_pristine"]
        )
    ).shot_spans
    assert 66 <= first[1] <= 78 and 97 <= second[0] <= 109


@pytest.mark.parametrize(
    "effect",
    [
        "eq=brightness=0.6:enable='between(n,60,61)'",
        "eq=brightness='0.2*sin(2*t)':eval=frame",
        "fps=8,fps=24",
        "eq=contrast=0.3:brightness=-0.35:saturation=0",
        "scale=1280:-2,crop=320:180:'960/(1+exp(14*(2.5-t)))':200",
    ],
    ids=["flash", "exposure swing", "held on threes", "dark and grey", "whip pan"],
)
def test_one_shot_stays_one(tmp_path, demo, effect):
    result = scanned(ffmpeg(f'-an -vf "{SAME},{effect}" -preset veryfast', tmp_path / "e.mp4", demo["bigbuckbunny"]))
    assert result.shot_spans == [(0, result.video.frames)]


@pytest.mark.parametrize(
    ("name", "detector"), [("adaptive", scenedetect.AdaptiveDetector), ("content", scenedetect.ContentDetector)]
)
def test_pyscenedetect_finds_from_our_decode_what_it_finds_from_its_own(demo, name, detector):
    scenes = scenedetect.detect(str(demo["bikes"]), detector())
    assert scanned(demo["bikes"], split={"detector": name}).shot_spans == [
        (a.frame_num, b.frame_num) for a, b in scenes
    ]


def test_the_threshold_detector_cuts_in_the_black(tmp_path, demo):
    graph = f"[0]{SAME},trim=0:3,fade=out:st=2.4:d=0.5[a];[1]{SAME},fade=in:st=0.1:d=0.5[b];[a][b]concat"
    path = ffmpeg(f"-an -lavfi {graph}", tmp_path / "f.mp4", demo["bigbuckbunny"], demo["carphone_pristine"])
    (_, cut), _ = scanned(path, split={"detector": "threshold"}).shot_spans
    assert abs(cut - 75) <= 3
