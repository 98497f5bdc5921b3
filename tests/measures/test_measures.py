import pandas as pd
import pytest

from reelsift.config.settings import Settings
from reelsift.selection.rules import apply_rules
from tests.support.media import ffmpeg, scanned

MEASURES = ["brightness", "contrast", "sharpness", "frame_difference", "motion_lk", "motion_farneback"]


@pytest.fixture
def bunny(tmp_path, demo):
    def filtered(filters):
        path = ffmpeg(f'-an -t 4 -vf "{filters}" -preset veryfast -crf 20', tmp_path / "b.mp4", demo["bigbuckbunny"])
        return scanned(path, split={"detector": "fixed"}).measures()

    return filtered


def reason(measures):
    return apply_rules(pd.DataFrame([measures]), Settings())["reason"][0].partition(":")[0]


@pytest.mark.parametrize(
    "change",
    [
        "scale=1920:1080",
        "framerate=50:scene=100",
        "scale=854:480,pad=854:640:0:80",
        "scale=854:480,pad=1200:480:172:0",
        "scale=854:480,transpose",
    ],
)
def test_units_do_not_depend_on_size_rate_bars_or_orientation(bunny, change):
    plain, changed = bunny("scale=854:480"), bunny(change)
    assert {m: changed[m] for m in MEASURES} == {m: pytest.approx(plain[m], rel=0.25) for m in MEASURES}
    assert changed["brightness"] == pytest.approx(plain["brightness"], abs=2)
    assert reason(changed) == reason(plain) == ""


def test_bars_and_the_shape_inside_them(bunny):
    subtitled = (
        "scale=640:360,pad=640:480:0:60,drawtext=text='A line in the bar':fontcolor=white:fontsize=24:x=220:y=440"
    )
    measures = bunny(subtitled)
    assert (measures["black_bars"], measures["aspect_class"]) == (pytest.approx(0.25, abs=0.015), "16:9")
    assert bunny("scale=640:360")["black_bars"] == 0


def test_brightness_weighs_colours_as_rec_709(tmp_path):
    path = ffmpeg("-f lavfi -i color=0x00ff00:s=160x90:d=2 -pix_fmt yuv420p", tmp_path / "green.mp4")
    assert scanned(path).measures()["brightness"] == pytest.approx(0.7152 * 255, abs=2)


def test_a_pan_of_known_speed_is_motion_and_not_shake(bunny):
    measures = bunny("trim=end_frame=1,loop=99:1,setpts=N/25/TB,crop=640:360:4*n:200")
    speed = 100 * 4 * 25 / (640**2 + 360**2) ** 0.5
    assert measures["motion_lk"] == pytest.approx(speed, rel=0.15)
    assert measures["motion_farneback"] == pytest.approx(speed, rel=0.25)
    assert measures["shake"] < 0.5


@pytest.mark.parametrize("height", [480, 1080])
@pytest.mark.parametrize(
    ("spoiler", "cause"),
    [
        ("lutyuv=y=16+(val-16)/12", "dark"),
        ("lutyuv=y=235-(235-val)/12:u=128:v=128", "blown out"),
        ("eq=contrast=0.04:saturation=0", "blank"),
        ("gblur=sigma=6:steps=4", "blurred"),
        ("trim=end_frame=1,loop=99:1,setpts=N/25/TB,noise=alls=4:allf=t", "static"),
        ("crop=540:300:'50+40*sin(n*2.1)*random(0)':'30+28*sin(n*0.9)'", "shaking"),
    ],
)
def test_outright_rejections_at_any_resolution(bunny, spoiler, cause, height):
    assert reason(bunny(f"scale=640:360,{spoiler},scale=-2:{height}")) == cause
