import os
import shutil
import signal
import time

import numpy as np
import pandas as pd
import pytest

from reelsift.stages import split
from tests.support.media import ffmpeg, scanned
from tests.support.runs import curate, read

ENCODINGS = {
    "mp4": "-c:v libx264 -preset veryfast -movflags faststart", "mkv": "-c:v libx264 -preset veryfast",
    "ts": "-c:v libx264 -preset veryfast", "webm": "-c:v libvpx -deadline realtime -b:v 600k", "avi": "-c:v mpeg4 -q:v 4",
}  # fmt: skip


@pytest.fixture(params=ENCODINGS)
def one_take(request, tmp_path):
    """Fourteen seconds with a key frame every second."""
    source = "-f lavfi -i testsrc2=s=320x180:r=25:d=14 -g 25 -pix_fmt yuv420p"
    return ffmpeg(f"{source} {ENCODINGS[request.param]}", tmp_path / f"take.{request.param}")


@pytest.mark.parametrize("filler", ["zeros", "noise"])
def test_the_intact_parts_are_kept_and_no_clip_spans_the_damage(one_take, filler):
    data = bytearray(one_take.read_bytes())
    start, size = int(len(data) * 0.47), len(data) // 50
    data[start : start + size] = bytes(size) if filler == "zeros" else np.random.default_rng(0).bytes(size)
    one_take.write_bytes(data)
    result = scanned(one_take)
    assert result.video.reason.startswith("damaged")
    first, last = result.clips
    assert first.start_s == 0 and 5.5 < first.end_s < 7 and last.start_frame > first.end_frame
    assert last.end_s - last.start_s > 5.5
    assert scanned(one_take, threads=2).clips[1].frames_key == last.frames_key


def test_a_cut_off_file_keeps_its_beginning(one_take):
    # These two formats are given whatever length is left, so only a broken last frame can tell.
    expected = ("", "damaged") if one_take.suffix in (".ts", ".avi") else ("cut off",)
    os.truncate(one_take, one_take.stat().st_size // 2)
    result = scanned(one_take)
    assert result.video.reason.partition(":")[0] in expected
    assert 5.5 < result.clips[0].end_s < 7.5


def test_bad_files_get_a_row_and_the_rest_finish(tmp_path, videos, demo):
    (videos / "empty.mp4").touch()
    (videos / "text.mp4").write_text("not a video\n" * 100)
    (videos / "half.mp4").write_bytes(demo["bigbuckbunny"].read_bytes()[:200_000])
    (videos / "dangling.mp4").symlink_to(tmp_path / "nowhere")
    (videos / "playlist.mp4").write_text("ffconcat version 1.0\nfile bikes.mp4\n")
    (videos / "notes.txt").write_text("passed over")
    os.mkfifo(videos / "pipe.mp4")
    curate([videos], tmp_path / "out")
    failed = pd.read_csv(tmp_path / "out/failed_videos.csv")
    assert {source.rpartition("/")[2]: reason.partition(":")[0] for source, reason in failed[["source", "reason"]].values} == {
        "empty.mp4": "empty", "text.mp4": "cut off, or not a video", "half.mp4": "cut off, or not a video",
        "dangling.mp4": "unreadable", "playlist.mp4": "not a video", "pipe.mp4": "not a video",
    }  # fmt: skip
    assert (read(tmp_path / "out")["verdict"] == "selected").sum() == 5
    assert curate([videos], tmp_path / "out") == []


def make_the_decoder_treacherous():
    def treacherous(video, *arguments, real=split.scan):
        if "bikes" in video.source:
            signal.signal(signal.SIGSEGV, signal.SIG_DFL)
            signal.raise_signal(signal.SIGSEGV)
        if "carphone" in video.source:
            time.sleep(600)
        return real(video, *arguments)

    split.scan = treacherous


def test_a_crash_is_final_and_a_hang_is_tried_again(tmp_path, videos):
    curate([videos], tmp_path / "out", patch=make_the_decoder_treacherous, split={"stall_seconds": 10})
    bunny, bikes, carphone = read(tmp_path / "out", "videos").itertuples()
    assert (bunny.status, bikes.reason) == ("ok", "crashed the decoder (SIGSEGV)")
    assert carphone.reason.startswith("timed out") and carphone.retry

    ran = curate([videos], tmp_path / "out")
    assert ["carphone" in job.video for job in ran if job.stage == "split"] == [True]
    assert read(tmp_path / "out", "videos")["status"].tolist() == ["ok", "failed", "ok"]


def test_any_name_works_and_sources_are_left_as_they_were(tmp_path, demo):
    names = [
        "a b.mp4",
        'it\'s "so".mp4',
        "{video}.mp4",
        "$(touch pwned).mp4",
        "-i.mp4",
        "第十二集.MP4",
        "a:b%d[1].mp4",
        "x/same.mp4",
        "y/same.mp4",
        os.fsdecode(b"caf\xe9.mp4"),
    ]
    for name in names:
        (tmp_path / "in" / name).parent.mkdir(exist_ok=True, parents=True)
        shutil.copy(demo["carphone_pristine"], tmp_path / "in" / name)
    before = {path: path.stat().st_mtime_ns for path in (tmp_path / "in").rglob("*")}
    curate([tmp_path / "in"], tmp_path / "out")
    clips = read(tmp_path / "out")
    assert clips["video_id"].nunique() == clips["source"].nunique() == len(names)
    assert clips["clip_id"].str.fullmatch(r"[\w-]+").all()
    assert clips["verdict"].value_counts().to_dict() == {"duplicate": len(names) - 1, "selected": 1}
    assert before == {path: path.stat().st_mtime_ns for path in (tmp_path / "in").rglob("*")}


def test_a_video_past_the_limit_of_length_is_refused(tmp_path):
    slow = "-f lavfi -i testsrc2=s=64x64:r=1/1800:d=180000 -pix_fmt yuv420p"
    curate([ffmpeg(slow, tmp_path / f"days.{ending}") for ending in ("mp4", "mkv")], tmp_path / "out")
    assert read(tmp_path / "out", "videos")["reason"].tolist() == ["too long: it is above the limit of 48 hours"] * 2


def test_seeded_damage_anywhere_gives_a_row_and_never_an_error(one_take, tmp_path):
    whole, random = np.fromfile(one_take, np.uint8), np.random.default_rng(0)
    (folder := tmp_path / "damaged").mkdir()
    for number in range(8):
        data = whole[: len(whole) // 4].copy()
        places = random.integers(
            0, 2000 if number % 2 else len(data), 4 ** (number // 2 + 1)
        )  # Every other in the header.
        data[places] = random.integers(0, 256, len(places))
        data.tofile(folder / f"{number}{one_take.suffix}")
    curate([folder], tmp_path / "out")
    videos, clips = read(tmp_path / "out", "videos"), read(tmp_path / "out")
    assert len(videos) == 8 and not videos["retry"].any()
    assert not videos["reason"].str.contains("Error|crash").any(), videos["reason"].tolist()
    assert (clips["end_frame"] <= clips["video_id"].map(videos.set_index("video_id")["frames"])).all()
