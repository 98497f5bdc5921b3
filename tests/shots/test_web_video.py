"""Transitions that leave much of the picture in place, and the things that look like them."""

import json

import pytest

from benchmarks.score_shots import score
from reelsift.video import skipping
from reelsift.video.shots import chunks
from tests.support.media import ffmpeg, scanned

X264 = "-an -c:v libx264 -preset veryfast -crf 18 -pix_fmt yuv420p"
SAME = "scale=320:180,setsar=1,fps=25,settb=1/25"
TWO_SHOTS = f"[0]{SAME},trim=end_frame=100[a];[1]{SAME}[b];[a][b]"
DRESSINGS = {
    "banner": "[v];smptebars=s=320x64,drawgrid=w=13:h=9:t=3:c=white[g];[v][g]overlay=0:116:shortest=1",
    "box": ",scale=150:84[v];smptebars=s=320x180,drawgrid=w=40:h=30:t=4:c=white[g];[g][v]overlay=140:30:shortest=1",
    "dark": ",lutrgb=r=val/10:g=val/10:b=val/10",
}


def dropped(first, last):
    return f"select='not(between(n,{first},{last}))',setpts=N/FRAME_RATE/TB"


@pytest.mark.parametrize(
    ("name", "edit", "cut"),
    [
        ("mdn_friday.mp4", "-vf \"select='not(between(n,60,119))',setpts=N/30/TB\"", 60),
        (
            "intel_bottle_detection.mp4",
            "-vf \"select='between(n,60,134)+between(n,270,344)',setpts=N/30/TB\" -r 30",
            75,
        ),
    ],
    ids=["people", "bottle"],
)
def test_a_jump_before_a_fixed_camera_is_a_cut(tmp_path, shared, name, edit, cut):
    result = scanned(ffmpeg(f"{edit} {X264}", tmp_path / "j.mp4", shared / "footage" / name))
    assert result.shot_spans == [(0, cut), (cut, result.video.frames)]


@pytest.mark.parametrize("cut", [40, 41, 42, 43])
def test_skipped_frames_do_not_hide_a_jump(tmp_path, demo, monkeypatch, cut):
    monkeypatch.setattr(skipping, "SURPRISE", 1e9)
    blind = "-x264-params scenecut=0:b-adapt=0:bframes=3"
    path = ffmpeg(f'-vf "{dropped(cut, cut + 35)}" {X264} {blind}', tmp_path / "j.mp4", demo["carphone_pristine"])
    assert scanned(path).shot_spans == [(0, cut), (cut, 84)]


@pytest.mark.parametrize("chunk_frames", [45, 50, 61])
def test_a_jump_is_found_wherever_the_chunks_end(tmp_path, demo, monkeypatch, chunk_frames):
    monkeypatch.setattr(chunks, "CHUNK_FRAMES", chunk_frames)
    path = ffmpeg(f'-vf "{dropped(40, 75)}" {X264} -bf 0', tmp_path / "j.mp4", demo["carphone_pristine"])
    assert scanned(path).shot_spans == [(0, 40), (40, 84)]


def test_no_clip_spans_a_lost_fragment(tmp_path, shared):
    hole = "-vf \"select='not(between(n,60,119))'\" -fps_mode passthrough"
    result = scanned(ffmpeg(f"{hole} {X264}", tmp_path / "h.mp4", shared / "footage" / "mdn_friday.mp4"))
    assert result.shot_spans == [(0, 59), (60, 125)]
    assert [shot.end_s - shot.start_s for shot in result.shots] == pytest.approx([59 / 30, 65 / 30])


@pytest.mark.parametrize(
    ("kept", "shots"),
    [("not(between(n,75,99))", [(0, 74), (75, 175)]), ("not(between(n,75,77))", [(0, 197)]), ("not(mod(n,20))", [(0, 10)])],
    ids=["a second is lost", "three frames are lost", "a slow rate"],
)  # fmt: skip
def test_a_hole_is_known_by_its_timestamps_alone(tmp_path, kept, shots):
    still = f"-f lavfi -i smptebars=s=160x90:r=25:d=8 -vf \"select='{kept}'\" -fps_mode passthrough"
    assert scanned(ffmpeg(f"{still} {X264}", tmp_path / "h.mp4")).shot_spans == shots


@pytest.mark.parametrize("dressing", DRESSINGS)
def test_a_cut_is_found_where_little_of_the_frame_shows_it(tmp_path, demo, dressing):
    graph = f"{TWO_SHOTS}concat{DRESSINGS[dressing]}"
    path = ffmpeg(f"-lavfi {graph} {X264}", tmp_path / "c.mp4", demo["bigbuckbunny"], demo["carphone_pristine"])
    assert scanned(path).shot_spans == [(0, 100), (100, 200)]


@pytest.mark.parametrize("dressing", ["banner", "box"])
def test_a_dissolve_is_found_where_part_of_the_frame_stays(tmp_path, demo, dressing):
    graph = f"{TWO_SHOTS}xfade=duration=1:offset=3{DRESSINGS[dressing]}"
    path = ffmpeg(f"-lavfi {graph} {X264}", tmp_path / "d.mp4", demo["bigbuckbunny"], demo["carphone_pristine"])
    first, second = scanned(path).shot_spans
    assert 66 <= first[1] <= 78 and 97 <= second[0] <= 109


@pytest.mark.parametrize("colour", ["white", "black"])
def test_a_quick_dip_parts_two_shots(tmp_path, demo, colour):
    graph = f"[0]{SAME},trim=end_frame=75,fade=out:71:4:c={colour}[a];[1]{SAME},fade=in:0:4:c={colour}[b];[a][b]concat"
    path = ffmpeg(f"-lavfi {graph} {X264}", tmp_path / "d.mp4", demo["bigbuckbunny"], demo["carphone_pristine"])
    first, second = scanned(path).shot_spans
    assert 68 <= first[1] <= 73 and 78 <= second[0] <= 83


@pytest.mark.parametrize(
    "effect",
    [
        "eq=brightness=0.15:contrast=1.2:enable='gte(n,50)'",
        "colorchannelmixer=rr=1.4:bb=0.6:enable='lt(mod(n,30),15)'",
        "crop=316:172:2:'2+4*between(n,50,51)',eq=brightness=0.05:enable='gte(n,50)'",
        "drawbox=y=140:h=30:c=navy:t=fill:enable='between(n,30,70)'",
        dropped(50, 51),
        "fps=6,fps=30",
        "tpad=start_mode=clone:start=50",
    ],
    ids=["a lamp", "stage lights", "a splice", "a name strap", "two lost frames", "repeats", "a frozen start"],
)
def test_what_only_looks_like_a_jump_is_none(tmp_path, demo, effect):
    result = scanned(ffmpeg(f'-vf "{SAME},{effect}" {X264}', tmp_path / "e.mp4", demo["carphone_pristine"]))
    assert result.shot_spans == [(0, result.video.frames)]


@pytest.mark.parametrize("frames", [1, 2, 3, 5])
def test_a_video_of_a_few_frames_is_one_shot(tmp_path, demo, frames):
    path = ffmpeg(f"-frames:v {frames} {X264}", tmp_path / "s.mp4", demo["carphone_pristine"])
    assert scanned(path).shot_spans == [(0, frames)]


def test_web_video_is_split_where_people_saw_transitions(shared):
    wild = shared / "wild"
    labels, selection = (json.loads((wild / name).read_text()) for name in ("transitions.json", "selection.json"))
    results = {name: scanned(wild / name) for name, label in selection.items() if name in labels or label["cuts"]}
    shots = {name: result.shot_spans for name, result in results.items()}
    clips = {name: result.clip_spans for name, result in results.items()}
    figures = score(labels, shots, clips)
    assert figures["f1"] >= 0.975 and figures["purity"] >= 0.98 and figures["yield"] >= 0.95
    for name, spans in clips.items():
        assert not [cut for cut in selection[name]["cuts"] for start, end in spans if start < cut < end], name
