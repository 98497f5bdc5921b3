import csv

import numpy as np
import pytest

from tests.support.media import ffmpeg, scanned
from tests.support.runs import curate, read

BARS = "smptebars=s=160x90"


def test_every_awkward_file_gives_its_frames_and_displayed_size(shared, tmp_path):
    curate([shared / "awkward"], tmp_path)
    videos = read(tmp_path, "videos").set_index("source")
    with (shared / "awkward" / "SOURCES.tsv").open() as table:
        expected = list(csv.DictReader(table, delimiter="\t"))
    assert len(videos) == len(expected)
    for row in expected:
        video = videos.loc[str(shared / "awkward" / row["file"])]
        if row["frames"] == "0":
            assert (video.status, video.reason) == ("failed", "not a video: it has no video stream")
        else:
            right = ("ok", *(int(row[column]) for column in ("frames", "width", "height")))
            assert (video.status, video.frames, video.width, video.height) == right, row["file"]
            assert "damaged" not in video.reason and "cut off" not in video.reason
    assert videos.loc[str(shared / "awkward/hlg10_audio_first.mp4"), "hdr"] == "hlg"
    assert videos.loc[str(shared / "awkward/mpeg1_wrong_duration.mpg"), "duration_s"] == pytest.approx(19 / 15, abs=0.1)


@pytest.mark.parametrize("detector", ["reelsift", "adaptive", "content"])
def test_times_come_from_timestamps_when_the_rate_varies(tmp_path, detector):
    graph = f"testsrc2=s=160x90:r=30:d=4[a];{BARS}:r=30:d=2[b];[a][b]concat"
    path = ffmpeg(
        f"-f lavfi -i {graph} -vf \"select='gte(t,4)+not(mod(n,3))'\" -fps_mode vfr -pix_fmt yuv420p",
        tmp_path / "v.mp4",
    )
    result = scanned(path, split={"detector": detector})
    assert (result.video.frames, result.video.duration_s) == (100, pytest.approx(6))
    assert result.clip_spans == [(0, 40), (40, 100)]
    assert result.shots[1].start_s == pytest.approx(4)


def test_no_frame_of_the_neighbouring_shot_at_ntsc_rates(tmp_path):
    rate = "r=24000/1001,trim=end_frame=37"
    path = ffmpeg(
        f"-f lavfi -i testsrc2=s=160x90:{rate}[a];{BARS}:{rate}[b];[a][b]concat -r 24000/1001 -pix_fmt yuv420p",
        tmp_path / "n.mp4",
    )
    result = scanned(path, clips={"min_seconds": 1})
    assert result.clip_spans == [(0, 37), (37, 74)]
    assert result.clips[1].start_s == pytest.approx(37037 / 24000, abs=1e-9)


def test_a_cut_between_key_frames(tmp_path):
    graph = f"testsrc2=s=160x90:r=25:d=2[a];{BARS}:r=25:d=2[b];[a][b]concat"
    result = scanned(ffmpeg(f"-f lavfi -i {graph} -g 250 -sc_threshold 0 -pix_fmt yuv420p", tmp_path / "g.mp4"))
    assert result.clip_spans == [(0, 50), (50, 100)]
    assert np.ptp(np.array(result.stills[1]), axis=0).mean() < 2  # All colour bars.


def test_pictures_have_square_pixels(tmp_path):
    result = scanned(
        ffmpeg("-f lavfi -i testsrc2=s=176x144:r=25:d=2 -vf setsar=16/11 -pix_fmt yuv420p", tmp_path / "s.mp4")
    )
    assert (result.video.width, result.video.height) == (256, 144)
    assert result.stills[0][0].shape[:2] == (144, 256)
    assert result.measures()["aspect_class"] == "16:9"


@pytest.mark.parametrize(
    "turn",
    [
        "-display_rotation 90",
        "-display_rotation 180",
        "-display_rotation -90",
        "-display_hflip",
        "-display_rotation 90 -display_hflip",
    ],
)
def test_pictures_are_upright_as_ffmpeg_shows_them(tmp_path, turn):
    flat = ffmpeg("-f lavfi -i testsrc2=s=160x90:r=25:d=2 -pix_fmt yuv420p", tmp_path / "flat.mp4")
    flagged = ffmpeg(f"{turn} -i {flat} -c copy", tmp_path / "flagged.mp4")
    ours, ffmpegs = scanned(flagged), scanned(ffmpeg("-crf 10", tmp_path / "turned.mp4", flagged))
    assert (ours.video.width, ours.video.height) == (ffmpegs.video.width, ffmpegs.video.height)
    assert np.abs(ours.stills[0][0].astype(int) - ffmpegs.stills[0][0]).mean() < 6


def test_a_header_that_overstates_the_frames(tmp_path):
    full = ffmpeg("-f lavfi -i testsrc2=s=160x90:r=30:d=4 -g 250 -pix_fmt yuv420p", tmp_path / "full.mp4")
    video = scanned(ffmpeg(f"-ss 1.5 -i {full} -c copy", tmp_path / "trimmed.mp4")).video
    assert (video.frames, video.duration_s, video.reason) == (75, pytest.approx(2.5), "")


def test_webm_frames_are_where_their_times_say(tmp_path):
    path = ffmpeg("-f lavfi -i testsrc2=s=160x90:r=25:d=8 -c:v libvpx -g 25", tmp_path / "seek.webm")
    result = scanned(path, split={"detector": "fixed"})
    assert result.clip_spans == [(0, 150), (150, 200)]
    assert result.clips[1].start_s == pytest.approx(6)
    from_there = scanned(ffmpeg("-vf trim=start_frame=150 -crf 8", tmp_path / "rest.mp4", path))
    assert np.abs(result.stills[1][0].astype(int) - from_there.stills[0][0]).mean() < 3


def test_fixed_pieces_leave_no_phantom_tail(tmp_path):
    path = ffmpeg("-f lavfi -i testsrc2=s=160x90:r=30000/1001 -frames:v 300 -pix_fmt yuv420p", tmp_path / "tail.mp4")
    result = scanned(path, split={"detector": "fixed"}, clips={"target_seconds": 2})
    assert result.video.duration_s == pytest.approx(10.01)
    assert result.shot_spans == result.clip_spans == [(start, start + 60) for start in range(0, 300, 60)]


def test_spans_are_exact_whatever_the_key_frames(tmp_path):
    path = ffmpeg(
        "-f lavfi -i testsrc2=s=160x90:r=25:d=4 -g 12 -sc_threshold 0 -pix_fmt yuv420p", tmp_path / "spans.mp4"
    )
    lengths = {"min_seconds": 0.4, "target_seconds": 17 / 25}
    assert scanned(path, split={"detector": "fixed"}, clips=lengths).clip_spans[:5] == [
        (n, n + 17) for n in range(0, 85, 17)
    ]
    assert scanned(path, split={"detector": "keyframes"}, clips=lengths).clip_spans == [
        (n, n + 12) for n in range(0, 96, 12)
    ]


def test_timestamps_stored_in_decoding_order(tmp_path, demo):
    video = scanned(ffmpeg("-c:v libx264 -preset veryfast -bf 3", tmp_path / "b.avi", demo["bikes"])).video
    assert (video.frames, video.duration_s) == (250, pytest.approx(10, abs=0.1))


def test_recordings_joined_end_to_end_keep_a_rising_clock(tmp_path, demo):
    part = ffmpeg("-c copy", tmp_path / "part.ts", demo["bikes"])
    (joined := tmp_path / "joined.ts").write_bytes(part.read_bytes() * 2)
    video = scanned(joined).video
    assert (video.frames, video.duration_s) == (500, pytest.approx(20, abs=0.1))


@pytest.mark.parametrize("transfer", ["smpte2084", "arib-std-b67"])
def test_hdr_reference_white_comes_out_bright(tmp_path, transfer):
    level = {"smpte2084": "0x949494", "arib-std-b67": "0xbfbfbf"}[transfer]  # 58% and 75%, by BT.2408.
    tags = f"setparams=color_trc={transfer}:color_primaries=bt2020:colorspace=bt2020nc"
    result = scanned(
        ffmpeg(f"-f lavfi -i color={level}:s=160x90:d=2 -vf format=yuv420p10le,{tags}", tmp_path / "hdr.mp4")
    )
    assert result.measures()["brightness"] == pytest.approx(232, abs=6)


def test_long_shots_are_cut_evenly_and_short_ones_give_nothing(tmp_path):
    graph = f"testsrc2=s=160x90:r=25:d=20[a];{BARS}:r=25:d=1.96[b];testsrc=s=160x90:r=25:d=15[c];[a][b][c]concat=3"
    result = scanned(ffmpeg(f"-f lavfi -i {graph} -preset veryfast -pix_fmt yuv420p", tmp_path / "l.mp4"))
    assert result.shot_spans == [(0, 500), (500, 549), (549, 924)]
    assert result.clip_spans == [(0, 167), (167, 333), (333, 500), (549, 924)]
