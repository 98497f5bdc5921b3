import itertools
import json
import subprocess

import numpy as np
import pytest

from reelsift.config.load import validate, variants
from reelsift.errors import ReelsiftError
from reelsift.export.cutting.geometry import geometry_of
from reelsift.video.lengths import fitted_spans, frames_in
from tests.export.numbered import beep_times, cut, numbered, numbers, pictures, times
from tests.support.media import ffmpeg, scanned

CARD = "-f lavfi -i testsrc2=s=320x180:r=25:d=1"


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return numbered(tmp_path_factory.mktemp("source") / "v.mp4")


def header(path):
    return json.loads(subprocess.check_output(["ffprobe", "-v", "error", "-show_streams", "-of", "json", path]))[
        "streams"
    ]


def size_of(displayed, **export):
    return geometry_of(displayed, (0, 0, 1, 1), validate({"export": export}).export.cutting).size


@pytest.mark.parametrize("fps", [8, 16, 25, 60, "30000/1001"])
def test_resampling_takes_the_nearest_of_the_clips_own_frames(source, tmp_path, fps):
    [(record, file)] = cut(source, [(13, 63)], tmp_path, fps=fps)
    rate = 30000 / 1001 if isinstance(fps, str) else fps
    assert (record.frames, record.fps) == (round(2 * rate), pytest.approx(rate))
    assert numbers(file) == pytest.approx(np.minimum(13 + np.arange(record.frames) * 25 / rate, 62), abs=0.76)
    assert numbers(file)[0] == 13 and max(numbers(file)) <= 62
    assert beep_times(file) == pytest.approx([0.28, 1.08, 1.88], abs=0.01)


def test_a_picture_that_stands_is_repeated_until_the_next_is_due(tmp_path):
    path = numbered(tmp_path / "v.mp4", "-fps_mode vfr", filters="select='not(between(n,11,34))'", frames=60)
    [(_, file)] = cut(path, [(0, 30)], tmp_path, fps=25)
    assert numbers(file) == [*range(10), *[10] * 25, *range(35, 54)]
    assert np.diff(times(file)) == pytest.approx(0.04)


@pytest.mark.parametrize(
    ("frames", "counts"), [(33, [33, 0]), ("4n+1", [49, 21]), ("8N + 1", [49, 17]), ("16n", [48, 16])]
)
def test_frame_counts_and_forms(source, tmp_path, frames, counts):
    made = cut(source, [(10, 60), (60, 82)], tmp_path, frames=frames)
    for (record, file), start, count in zip(made, (10, 60), counts, strict=True):
        if count:
            assert numbers(file) == list(range(start, start + count))
            assert record.end_s == pytest.approx((start + count) / 25)
        else:
            assert record.left_out == "too short: it has 22 frames, and 33 are needed"


@pytest.mark.parametrize(("rate", "fps", "frames"), [*itertools.product([12, 23.976, 25, 60], [8, 16, 24], [17, 81])])
def test_fitted_clips_give_their_count_with_less_than_a_frame_to_spare(rate, fps, frames):
    seconds = np.round(np.arange(2001) / rate, 3)
    spans = fitted_spans((100, 1900), seconds, frames, fps)
    assert spans[0][0] - 100 == pytest.approx(1900 - spans[-1][1], abs=1)
    assert spans[0][0] - 100 < spans[0][1] - spans[0][0]
    for start, end in spans:
        assert frames_in(seconds[end] - seconds[start], fps) >= frames
        assert seconds[end - 1] - seconds[start] < frames / fps


@pytest.mark.parametrize("detector", ["reelsift", "fixed"])
def test_a_fixed_count_sets_the_clips_that_split_makes(tmp_path, detector):
    path = ffmpeg("-f lavfi -i testsrc2=s=160x90:r=24:d=5 -pix_fmt yuv420p", tmp_path / "v.mp4")
    fitted = variants(validate({"export": {"frames": 49}}))[""].clips.model_dump()
    assert scanned(path, clips=fitted, split={"detector": detector}).clip_spans == [(11, 60), (60, 109)]


def test_only_a_fixed_count_sets_clip_lengths_and_never_over_the_users():
    experiments = {
        "form": {"export": {"frames": "4n+1"}},
        "own": {"clips": {"min_seconds": 3}},
        "later": {"export": {"fit_clips": False}},
        "other": {"export": {"preset": "cogvideox"}},
    }
    found = variants(validate({"export": {"preset": "Wan"}, "experiments": experiments}))
    assert [(s.clips.frames, s.clips.fps) for s in found.values()] == [(81, 16), *[(None, None)] * 3, (49, 8)]


@pytest.mark.parametrize(
    ("displayed", "export", "size"),
    [
        ((1921, 1081), {}, (1920, 1080)),
        ((1920, 1080), {"multiple_of": 32}, (1920, 1056)),
        ((1920, 1080), {"height": {"max": 480}}, (854, 480)),
        ((640, 360), {"height": {"max": 480}}, (640, 360)),
        ((640, 360), {"height": {"min": 720}}, (1280, 720)),
        ((1920, 1080), {"width": {"min": 512, "max": 512}, "height": {"min": 512, "max": 512}}, (512, 512)),
        ((1920, 1080), {"aspect_ratio": {"max": "4:3"}}, (1440, 1080)),
        ((1920, 1080), {"aspect_ratio": {"max": "4/3"}, "fit": "pad"}, (1920, 1440)),
        ((1080, 1920), {"aspect_buckets": ["16:9", "3:4"]}, (1080, 1440)),
        ((1920, 1080), {"buckets": ["832x480", "1280x720", "720x1280"]}, (1280, 720)),
        ((960, 540), {"buckets": ["832x480", "1280x720", "720x1280"]}, (832, 480)),
        ((320, 180), {"buckets": ["832x480", "1280x720", "720x1280"]}, (832, 480)),
        ((1080, 1920), {"preset": "wan"}, (480, 832)),
        ((1920, 1080), {"preset": "ltx", "height": {"max": 720}}, (1248, 704)),
    ],
)
def test_sizes(displayed, export, size):
    assert size_of(displayed, **export) == size


def test_every_rule_holds_for_any_source_size():
    rules = {"width": {"max": 900}, "height": {"min": 200, "max": 700}, "aspect_ratio": {"min": 0.75, "max": 1.5}}
    for displayed in np.random.default_rng(0).integers(40, 3000, (100, 2)).tolist():
        for fit in "crop", "pad":
            width, height = size_of(displayed, **rules, multiple_of=32, fit=fit)
            assert width % 32 == height % 32 == 0 and width <= 900 and 200 <= height <= 700
            assert 0.75 <= width / height <= 1.5


@pytest.mark.parametrize(("fit", "square"), [("crop", (40, 40)), ("pad", (20, 20)), ("stretch", (40, 20))])
def test_a_square_stays_square_unless_it_is_stretched(tmp_path, fit, square):
    path = ffmpeg(
        "-f lavfi -i color=gray:s=160x160:d=1 -vf drawbox=60:40:40:80:white:fill,setsar=2", tmp_path / "v.mp4"
    )
    [(_, file)] = cut(path, [(0, 5)], tmp_path, buckets="80x80", fit=fit)
    white = pictures(file)[0][..., 1] > 200
    assert (white.any(axis=1).sum(), white.any(axis=0).sum()) == pytest.approx(square, abs=1)
    assert header(file)[0]["sample_aspect_ratio"] == "1:1"


def test_black_bars_are_cropped(tmp_path):
    path = ffmpeg("-f lavfi -i testsrc2=s=320x136:d=2 -vf lutyuv=y=val/2+100,pad=320:240:0:52", tmp_path / "v.mp4")
    measures = scanned(path).measures()
    box = tuple(measures[f"crop_{side}"] for side in ("left", "top", "right", "bottom"))
    [(record, file)] = cut(path, [(0, 5)], tmp_path, {"picture": box})
    assert (record.width, record.height) == (320, pytest.approx(134, abs=2))
    assert pictures(file)[0].mean(axis=(1, 2)).min() > 60


@pytest.mark.parametrize("retouch", [{}, {"pixelate": [0, 0, 0.01, 0.01]}])
@pytest.mark.parametrize(
    "turn", ["-display_rotation 90", "-display_rotation 180", "-display_rotation -90 -display_hflip"]
)
def test_files_are_upright_without_a_flag(tmp_path, turn, retouch):
    flagged = ffmpeg(f"{turn} -i {ffmpeg(CARD, tmp_path / 'flat.mp4')} -c copy", tmp_path / "flagged.mp4")
    [(_, file)] = cut(flagged, [(0, 3)], tmp_path, **retouch)
    turned = ffmpeg("-crf 10 -frames:v 1", tmp_path / "turned.mp4", flagged)
    assert np.abs(pictures(file)[0].astype(int) - pictures(turned)[0]).mean() < 5
    assert "side_data_list" not in header(file)[0]


def test_interlaced_frames_lose_their_combs(tmp_path):
    moving = "color=black:s=160x96:r=50:d=2[a];color=white:s=40x96:r=50[b];[a][b]overlay=x=n*4:shortest=1"
    path = ffmpeg(f"-f lavfi -i {moving} -vf interlace=lowpass=off -flags +ildct+ilme -crf 5", tmp_path / "v.mp4")

    def combing(**export):
        [(record, file)] = cut(path, [(3, 12)], tmp_path, **export)
        assert record.frames == 9 and header(file)[0]["field_order"] == "progressive"
        return np.abs(np.diff(np.array(pictures(file), int), axis=1)).mean()

    assert combing() < 1 < 5 < combing(deinterlace="never")


@pytest.mark.parametrize("retouch", [{}, {"pixelate": [0, 0, 0.01, 0.01]}])
@pytest.mark.parametrize(
    ("size", "stored", "matrix"),
    [
        ("320x180", "scale=out_color_matrix=bt709,format=yuv420p", "bt709"),
        ("320x180", "scale=out_color_matrix=bt601,format=yuv420p,setparams=colorspace=unknown", "smpte170m"),
        ("1280x720", "scale=out_color_matrix=bt709,format=yuv420p,setparams=colorspace=unknown", "bt709"),
        ("320x180", "scale=out_color_matrix=bt709:out_range=pc,format=yuv444p10le", "bt709"),
        ("320x180", "format=bgr0", "smpte170m"),
    ],
)
def test_colours_are_kept_and_tagged(tmp_path, size, stored, matrix, retouch):
    path = ffmpeg(f"-f lavfi -i color=0x20c840:s={size}:d=0.2,format=rgb24 -vf {stored} -c:v ffv1", tmp_path / "v.mkv")
    [(_, file)] = cut(path, [(0, 3)], tmp_path, height={"max": 90}, **retouch)
    assert (header(file)[0]["color_space"], header(file)[0]["color_range"]) == (matrix, "tv")
    assert pictures(file)[0][40, 40].tolist() == pytest.approx([0x40, 0xC8, 0x20], abs=4)


@pytest.mark.parametrize(("transfer", "white"), [("smpte2084", "0x949494"), ("arib-std-b67", "0xbfbfbf")])
def test_hdr_reference_white_comes_out_bright_in_standard_range(tmp_path, transfer, white):
    tags = f"setparams=color_trc={transfer}:color_primaries=bt2020:colorspace=bt2020nc"
    path = ffmpeg(f"-f lavfi -i color={white}:s=160x90:d=0.2 -vf format=yuv420p10le,{tags}", tmp_path / "v.mp4")
    [(_, file)] = cut(path, [(0, 3)], tmp_path)
    assert pictures(file)[0].mean() == pytest.approx(232, abs=6)
    assert {header(file)[0][f"color_{tag}"] for tag in ("space", "transfer", "primaries")} == {"bt709"}


def test_codecs_rates_and_no_sound(source, tmp_path):
    [(_, file)] = cut(source, [(5, 30)], tmp_path, codec="h265", audio=False, encoder="nvenc")
    assert [stream["codec_name"] for stream in header(file)] == ["hevc"]
    assert numbers(file) == list(range(5, 30))
    noise = ffmpeg("-f lavfi -i testsrc2=s=160x90:d=4 -vf noise=alls=30:allf=t", tmp_path / "noise.mp4")
    [(record, _)] = cut(noise, [(0, 100)], tmp_path, bit_rate_kbps=300)
    assert record.size_bytes * 8 / 4 == pytest.approx(300_000, rel=0.3)


def test_filter_chains_of_the_user(source, tmp_path):
    chains = {"video_filters": "negate,eq=contrast=1.1,scale=80:48", "audio_filters": "adelay=100"}
    [(record, file)] = cut(source, [(10, 40)], tmp_path, **chains)
    assert (record.width, numbers(file)) == (80, [1023 - number for number in range(10, 40)])
    assert beep_times(file) == pytest.approx([0.5], abs=0.01)
    made = cut(source, [(10, 90), (90, 170)], tmp_path, video_filters="trim=end_frame=2", audio=False)
    assert [numbers(file) for _, file in made] == [[10, 11], [90, 91]]
    with pytest.raises(ReelsiftError, match="No such filter: 'sharpn'"):
        cut(source, [(0, 200)], tmp_path, video_filters="sharpn")
    with pytest.raises(ReelsiftError, match="video_filters changes"):
        cut(source, [(10, 40)], tmp_path, video_filters="fps=10", frames="4n+1")


@pytest.mark.parametrize(
    ("export", "message"),
    [
        ({"aspect_ratio": {"max": 969}}, "without its quotes"),
        ({"frames": "4x+1"}, "such as 4n"),
        ({"formats": ["foldr"]}, "'folder'"),
        ({"codec": "copy", "faces": "blur"}, "cannot be used with faces"),
        ({"codec": "copy", "preset": "wan"}, "cannot be used with preset"),
        ({"width": {"min": 100, "max": 120}, "multiple_of": 32}, "no width"),
        ({"buckets": ["830x480"], "multiple_of": 16}, "830x480"),
        ({"buckets": ["832x480"], "height": {"max": 300}}, "buckets fix the size"),
        ({"pixelate": [10, 10, 200, 80]}, "shares of the frame"),
        ({"splits": {"test": 0.5, "validation": 0.5}}, "nothing to train on"),
    ],
)
def test_settings_that_cannot_be_met_are_refused(export, message):
    with pytest.raises(ReelsiftError, match=message):
        validate({"export": export})
