import ast
import csv
import json

import pytest

from tests.export.tables import lay_out, read_jsonl


@pytest.fixture
def given(shared):
    return shared / "notes" / "dataset-rows"


def read_rows(path):
    if path.suffix == ".csv":
        lines = path.read_text(encoding="utf-8").splitlines()
        return list(csv.DictReader(lines, delimiter=";" if ";" in lines[0] else ","))
    return read_jsonl(path) if path.suffix == ".jsonl" else json.loads(path.read_bytes())


def imported(layout, *rows, **columns):
    return {"given_layout": layout, "given_rows": json.dumps(rows), "given_span": "0-", "is_whole": True, **columns}


def panda_clips(path):
    for row in read_rows(path):
        lists = {column: ast.literal_eval(row[column]) for column in list(row)[2:]}
        for entries in zip(*lists.values(), strict=True):
            yield row | dict(zip(lists, entries, strict=True))


@pytest.mark.parametrize(
    ("layout", "name", "written", "media"),
    [
        ("internvid", "internvid.jsonl", "internvid.jsonl", "videos/clip0.mp4"),
        ("msrvtt", "msrvtt-flat.jsonl", "msrvtt.jsonl", "videos/video6513.mp4"),
        ("msrvtt", "msrvtt-jsfusion.csv", "msrvtt_test.csv", "videos/video7020.mp4"),
        ("video-chatgpt", "videoinstruct.json", "video_chatgpt.json", "videos/v_k_ZXmr8pmrs.mp4"),
        *[("youku", f"youku-{s}.csv", f"{s}.csv", f"videos/{s[:7]}*/14111*") for s in ("pretrain", "classification", "retrieval", "captioning")],
    ],
)  # fmt: skip
def test_whole_clips_get_their_rows_back(given, tmp_path, layout, name, written, media):
    rows = read_rows(given / name)
    folder = lay_out(tmp_path, [imported(layout, row, caption="new") for row in rows], formats=layout) / layout
    assert [list(row.items()) for row in read_rows(folder / written)] == [list(row.items()) for row in rows]
    assert len(list(folder.glob(media))) == 1


def test_panda_clips_are_gathered_into_their_videos_rows_again(given, tmp_path):
    clips = [imported("panda70m", row) for row in panda_clips(given / "panda70m.csv")]
    written = lay_out(tmp_path, clips, formats="panda70m") / "panda70m" / "panda70m.csv"
    assert written.read_text() == (given / "panda70m.csv").read_text()


def test_clips_that_were_cut_further_get_their_own_times_and_captions(given, tmp_path):
    [internvid], [msrvtt] = read_rows(given / "internvid.jsonl"), read_rows(given / "msrvtt-flat.jsonl")
    panda, chat = next(panda_clips(given / "panda70m.csv")), read_rows(given / "videoinstruct.json")[0]
    part = {"is_whole": False, "caption": "new", "given_caption": "old"}
    clips = [
        imported("internvid", internvid, **part, given_span="453.689-471.085", start_s=455.0, end_s=460.5),
        imported("msrvtt", msrvtt, msrvtt | {"caption": "second"}, **part, start_s=2.0, end_s=6.0),
        imported("panda70m", panda, **part, given_span="16.3-32.566", start_s=20.0, end_s=25.0),
        imported("video-chatgpt", chat, **part),
        imported("msrvtt", msrvtt, msrvtt, caption="old", given_caption="old", cut={"kept": 0.9, "end_s": 4.5}),
    ]
    folder = lay_out(tmp_path, clips, formats="internvid msrvtt panda70m video-chatgpt")
    changed = {"Start_timestamp": "00:07:35.000", "End_timestamp": "00:07:40.500", "Caption": "new", "UMT_Score": None}
    assert read_rows(folder / "internvid/internvid.jsonl")[0] == internvid | changed
    rows = read_rows(folder / "msrvtt/msrvtt.jsonl")
    assert rows[1] == msrvtt | {"video_id": "clip1", "caption": "new", "start time": 118.03, "end time": 122.03}
    assert rows[4:] == [msrvtt | {"video_id": "clip4", "end time": 120.53}] * 2
    changed = {"timestamp": ["0:00:20.000", "0:00:25.000"], "caption": "new", "matching_score": None}
    assert list(panda_clips(folder / "panda70m/panda70m.csv"))[2] == panda | changed
    assert read_rows(folder / "video-chatgpt/video_chatgpt.json")[3] == {
        "q": "Describe this video.",
        "a": "new",
        "video_id": "clip3",
    }


def test_clips_of_any_other_origin_get_rows_too(tmp_path):
    clip = {
        "source": "https://www.youtube.com/watch?v=-abc&t=3",
        "caption": 'it\'s "here"',
        "start_s": 3599.9996,
        "end_s": 3605.5,
    }
    folder = lay_out(tmp_path, [clip], formats="internvid msrvtt panda70m youku")
    assert read_rows(folder / "internvid/internvid.jsonl") == [
        {
            "YoutubeID": "-abc",
            "Start_timestamp": "01:00:00.000",
            "End_timestamp": "01:00:05.500",
            "Caption": clip["caption"],
        }
    ]
    [row] = panda_clips(folder / "panda70m/panda70m.csv")
    assert (row["timestamp"], row["caption"]) == (["1:00:00.000", "1:00:05.500"], clip["caption"])
    assert read_rows(folder / "youku/pretrain.csv") == [{"video_id:FILE": "videos/clip0.mp4", "title": clip["caption"]}]
    assert read_rows(folder / "msrvtt/msrvtt.jsonl")[0]["end time"] == 3605.5


def test_a_given_name_is_kept_only_if_it_is_the_clips_own_and_stays_in_the_folder(tmp_path):
    names = ["../../outside.mp4", str(tmp_path / "absolute.mp4"), "same.mp4", "same.mp4", "pretrain.csv"]
    clips = [imported("youku", {"video_id:FILE": name, "title": "t"}) for name in names]
    rows = read_rows(lay_out(tmp_path, clips, formats="youku") / "youku/pretrain.csv")
    assert [row["video_id:FILE"] for row in rows] == [f"videos/clip{number}.mp4" for number in range(5)]
