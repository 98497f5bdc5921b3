"""The real rows of the public data sets."""

import json
import shutil

import pytest

from reelsift.errors import ReelsiftError
from tests.support.runs import curate, listed, read, summary

YOUTUBE = "https://www.youtube.com/watch?v="
WHOLE = {"whole": True}


@pytest.fixture
def rows(shared):
    return shared / "notes/dataset-rows"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.mark.parametrize(
    ("name", "video", "spans"),
    [
        ("internvid.jsonl", "qJrOyggIB-w", "453.689-471.085"),
        ("msrvtt-flat.jsonl", "A9pM9iOuAzM", "116.03-126.21"),
        ("panda70m.csv", "---4IxR2xOg", "16.3-32.566 44.1-49.066 110-118.833"),
        ("videoinstruct.json", "k_ZXmr8pmrs", "0-"),
    ],
)
def test_without_media_they_name_their_urls(rows, out, name, video, spans):
    assert listed([rows / name], out).iloc[0][["source", "spans"]].tolist() == [YOUTUBE + video, spans]


@pytest.mark.parametrize(
    ("name", "file", "layout", "caption", "missing"),
    [
        ("msrvtt-flat.jsonl", "all/video6513.mp4", "msrvtt", "a family is having conversation", 0),
        ("msrvtt-jsfusion.csv", "video9771.mp4", "msrvtt", "a little girl does gymnastics", 2),
        ("videoinstruct.json", "v_k_ZXmr8pmrs.mkv", "video-chatgpt", "The main activities", 0),
        ("vidgen.json", "VidGen_video_7/Eep9uvenxAo-Scene-0030.mp4", "vidgen", "The video shows a person's hand", 0),
        ("dj-ray-demo.jsonl", "videos/video2.mp4", "data-juicer", "23s videos", 2),
        ("dj-videos.jsonl", "video3.mp4", "data-juicer", "two women", 2),
        ("youku-captioning.csv", None, "youku", "穿白色球服", 0),
        ("youku-classification.csv", None, "youku", "兔宝宝刚出生", 0),
        ("youku-pretrain.csv", None, "youku", "妈妈给宝宝", 0),
        ("youku-retrieval.csv", None, "youku", "身穿黑色上衣", 0),
    ],
)
def test_cut_clips_are_found_in_a_folder_and_taken_whole(
    rows, demo, tmp_path, out, name, file, layout, caption, missing
):
    path = tmp_path / "media" / (file or (rows / name).read_text().split()[1].partition(",")[0])
    path.parent.mkdir(parents=True)
    shutil.copy(demo["bikes"], path)
    curate([rows / name], out, tables={"media": str(tmp_path / "media")}, clips=WHOLE)
    (clip,) = read(out).itertuples()
    assert (clip.source, clip.end_frame, clip.is_whole, clip.given_layout) == (str(path), 250, True, layout)
    assert clip.caption.startswith(caption) and "<" not in clip.caption
    assert summary(out)["counts"]["videos_missing"] == missing


def test_pandas_clips_share_one_download_and_keep_their_own_entries(web, demo, tmp_path, out):
    url = web.serve("/bikes.mp4", demo["bikes"].read_bytes())
    (table := tmp_path / "panda.csv").write_text(
        "videoID,url,timestamp,caption,matching_score,desirable_filtering\n"
        f"-x,{url},\"[['0:00:03.040', '0:00:05.480'], ['0:00:07.480', '0:00:09.680'], ['0:01:00.000', '0:01:05.000']]\","
        "\"['A street.', \"\"A cyclist's back.\"\", 'Late']\",\"[0.45, 0.5, 0.1]\",\"['desirable', '2_tiny_camera_movement', 'desirable']\"\n"
    )
    curate([table], out)
    assert read(out)[["start_frame", "end_frame", "caption", "matching_score", "videoID"]].values.tolist() == [
        [76, 137, "A street.", 0.45, "-x"],
        [187, 242, "A cyclist's back.", 0.5, "-x"],
    ]
    assert json.loads(read(out)["given_rows"][1])[0]["timestamp"] == ["0:00:07.480", "0:00:09.680"]
    assert len(web.requests) == 1 and "before the start of 1 of its given spans" in read(out, "videos")["reason"][0]


def test_a_list_in_a_cell_is_never_run(tmp_path, out):
    (table := tmp_path / "panda.csv").write_text(f"videoID,timestamp,caption\nx,\"[open('{tmp_path}/ran', 'w')]\",[]\n")
    with pytest.raises(ReelsiftError, match=r"row 2: .* is not a list"):
        listed([table], out)
    assert not (tmp_path / "ran").exists()


def test_the_official_msrvtt_file_keeps_every_sentence(demo, tmp_path, out):
    shutil.copy(demo["bikes"], tmp_path / "video0.mp4")
    video = {
        "id": 0,
        "video_id": "video0",
        "category": 9,
        "url": YOUTUBE,
        "start time": 137.7,
        "end time": 149.4,
        "split": "train",
    }
    sentences = [{"sen_id": n, "video_id": "video0", "caption": f"caption {n}"} for n in range(20)]
    (table := tmp_path / "info.json").write_text(json.dumps({"info": {}, "videos": [video], "sentences": sentences}))
    curate([table], out, tables={"media": str(tmp_path)}, clips=WHOLE)
    assert json.loads(read(out)["given_rows"].item()) == [sentence | video for sentence in sentences]
