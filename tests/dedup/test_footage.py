import shutil

import pytest

from benchmarks.duplicates import COPIES
from tests.support.media import ffmpeg
from tests.support.runs import curate, read


def names(clips, verdict):
    return sorted(source.rpartition("/")[2] for source in clips.loc[clips["verdict"] == verdict, "source"])


def test_hashes_alone_find_a_re_encoded_copy_and_the_better_one_stays(tmp_path, videos):
    ffmpeg("-an -vf scale=320:-2 -crf 32", videos / "a-poor-copy.mp4", videos / "bigbuckbunny.mp4")
    curate([videos], tmp_path / "out")
    clips = read(tmp_path / "out").set_index("clip_id")
    assert names(clips, "duplicate") == ["a-poor-copy.mp4"]
    assert clips.loc[clips["duplicate_of"].dropna(), "source"].str.endswith("bigbuckbunny.mp4").all()


@pytest.mark.slow
def test_edited_copies_are_found(tmp_path, videos):
    for kind, (filters, crf) in COPIES.items():
        late = "-ss 1" if "later" in kind else ""
        ffmpeg(
            f'-an {late} -vf "scale=640:360,{filters},scale=-2:360" -preset veryfast -crf {crf}',
            videos / f"copy {kind[:6]}.mp4",
            videos / "bigbuckbunny.mp4",
        )
    curate([videos], tmp_path / "out", embed={"enabled": True})
    clips = read(tmp_path / "out")
    assert len(names(clips, "duplicate")) == len(COPIES)
    assert len(names(clips, "selected")) == 5


def test_pieces_of_a_take_are_duplicates_only_if_nothing_happens(tmp_path, shared):
    frozen = "trim=end_frame=1,loop=449:1,setpts=N/25/TB,scale=320:-2,noise=alls=6:allf=t"
    still = ffmpeg(f"-vf {frozen} -r 25 -preset veryfast", tmp_path / "still.mp4", shared / "footage/mdn_flower.mp4")
    busy = [shared / "footage" / name for name in ("intel_bottle_detection.mp4", "intel_car_detection.mp4")]
    curate([still, *busy], tmp_path / "out", score={"reject": {"static": None}}, dedup={"max_hash_distance": 24})
    assert names(read(tmp_path / "out"), "duplicate") == ["still.mp4"] * 2


def test_matches_of_reference_videos_are_removed(tmp_path, videos):
    (tmp_path / "test-set").mkdir()
    ffmpeg("-an -crf 28", tmp_path / "test-set/held.mp4", videos / "carphone_pristine.mp4")
    shutil.copy(videos / "bigbuckbunny.mp4", tmp_path / "test-set")
    curate([videos], tmp_path / "out", dedup={"reference": str(tmp_path / "test-set")})
    clips = read(tmp_path / "out")
    assert names(clips, "rejected") == ["bigbuckbunny.mp4", "carphone_pristine.mp4"]
    assert clips["reason"].iloc[-1] == f"matches a reference video: {tmp_path}/test-set/held.mp4"
    assert len(read(tmp_path / "out", "videos")) == 3


def test_a_duplicate_never_names_a_clip_that_the_cap_removed(tmp_path, demo):
    for name in "ab":
        shutil.copy(demo["bikes"], tmp_path / f"{name}.mp4")
    curate([tmp_path / "*.mp4"], tmp_path / "out", caps={"selected": 1})
    clips = read(tmp_path / "out").set_index("clip_id")
    assert names(clips, "selected") == ["a.mp4", "b.mp4"]
    assert clips.loc[clips["duplicate_of"].dropna(), "verdict"].tolist() == ["selected"]
