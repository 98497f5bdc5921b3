"""The measures that need no download."""

import json
import re
import subprocess

import pytest

from benchmarks.content_examples import MOVES
from tests.support.media import ffmpeg, scanned
from tests.support.runs import curate, read, summary

FAST = "-an -preset ultrafast"


def moved(path, demo, filters):
    """One real frame, since the film's own camera moves."""
    return ffmpeg(f"-frames:v 60 -vf 'loop=60:1,{filters},scale=480:-2' {FAST}", path, demo["bigbuckbunny"])


@pytest.mark.parametrize("move", MOVES)
def test_camera_motion(tmp_path, demo, move):
    video = moved(tmp_path / "v.mp4", demo, MOVES[move])
    found = scanned(video, split={"detector": "fixed"}).measures()
    assert f"{found['camera_motion']} {found['camera_direction']}" == move


@pytest.mark.parametrize(
    ("stored", "shown"),
    [("transpose=clock", ["-display_rotation", "90"]), ("hflip", ["-display_hflip"])],
)
def test_directions_are_those_of_the_upright_picture(tmp_path, demo, stored, shown):
    turned = moved(tmp_path / "t.mp4", demo, f"{MOVES['pan right']},{stored}")
    subprocess.run(["ffmpeg", "-v", "error", *shown, "-i", turned, "-c", "copy", tmp_path / "v.mp4"], check=True)
    found = scanned(tmp_path / "v.mp4").measures()
    assert (found["camera_motion"], found["camera_direction"]) == ("pan", "right")


@pytest.mark.slow
def test_a_cheap_measure_spares_a_dear_one_and_bounds_move_for_free(tmp_path, demo):
    text = "scale=640:-2,drawtext=text=Good morning everyone:fontsize=30:fontcolor=white:borderw=1:x=150:y=300"
    sources = [ffmpeg(f"-vf '{text}' {FAST}", tmp_path / "a.mp4", demo["bigbuckbunny"]), demo["bigbuckbunny"], demo["carphone_pristine"]]  # fmt: skip

    def run(most_faces, **config):
        bounds = {"faces": {"max": most_faces}, "text_area": {"max": 0.01}}
        ran = curate(sources, tmp_path / "out", measures=["text_area", "faces"], score={"bounds": bounds}, **config)
        clips = read(tmp_path / "out")
        return [job.stage for job in ran], clips.set_index(clips["source"].str.extract(r"(\w+)\.mp4")[0])

    _, clips = run(0)
    assert clips.loc["a", "ocr_text"] == "Good morning everyone" and "text_area" in clips.loc["a", "reason"]
    assert clips.loc["bigbuckbunny", ["faces", "text_area", "verdict"]].tolist() == [0, 0, "selected"]
    assert clips.loc["carphone_pristine", "faces"] == 1 and clips["text_area"].count() == 2
    assert run(0, content={"measure_rejected": True})[1]["text_area"].count() == 3
    last_log = max(tmp_path.glob("out/logs/measure/*/*.log"), key=lambda log: log.stat().st_mtime)
    assert re.findall(r"\w+: \d+ to measure", last_log.read_text()) == ["text_area: 1 to measure"]
    stages, clips = run(1)
    # A looser bound queues the job, which finds all its answers in the journal.
    assert stages == ["measure", "dedup", "select"] and clips.loc["carphone_pristine", "verdict"] == "selected"
    assert summary(tmp_path / "out")["stages"]["measure"]["measures"]["text_area"]["model_calls"] == 3


def test_a_logo_is_located_and_black_bars_are_not(tmp_path, shared):
    film = shared / "footage/sintel_rooftops.mp4"
    logo = "scale=512:-2,drawtext=text=TV7:fontsize=28:fontcolor=white:borderw=1:x=420:y=50"
    sources = [ffmpeg(f"-vf '{logo}' {FAST}", tmp_path / "logo.mp4", film), film, shared / "footage/bbb_480p_30s.mp4"]
    curate(sources, tmp_path / "out", measures="overlays", content={"measure_rejected": True})
    clips = read(tmp_path / "out")
    has_logo = clips["source"].str.endswith("logo.mp4")
    assert set(clips.loc[~has_logo, "overlays"]) == {"[]"}
    (box,) = json.loads(clips.loc[has_logo, "overlays"].iloc[0])
    assert box == pytest.approx([420 / 512, 50 / 290, 474 / 512, 72 / 290], abs=0.035)


def test_the_flow_is_saved(tmp_path, demo):
    video = moved(tmp_path / "v.mp4", demo, MOVES["pan right"])
    curate([video], tmp_path / "out", measures="optical_flow")
    flow = json.loads(read(tmp_path / "out")["optical_flow"][0])
    assert sum(flow["pan"]) / sum(flow["gap_s"]) == pytest.approx(-100 * 60 / 1101, rel=0.15)
