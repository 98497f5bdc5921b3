import pandas as pd

from reelsift.selection.spreadsheets import timecode
from tests.support.runs import curate


def test_timecodes_carry_when_rounded():
    assert timecode(pd.Series([192.4, 59.9996, 360_000])).tolist() == ["00:03:12.400", "00:01:00.000", "100:00:00.000"]


def test_the_table_for_people(tmp_path, videos):
    (videos / "bikes.mp4").rename(videos / "a 第十二集.mp4")
    curate([videos], tmp_path)
    assert (tmp_path / "selected_clips.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    row = pd.read_csv(tmp_path / "selected_clips.csv").iloc[0]
    assert row[["episode_or_part", "start_time", "end_time", "duration"]].tolist() == [
        "E12-P01",
        "00:00:03.040",
        "00:00:05.480",
        "00:00:02.440",
    ]
