import datetime as dt
import gzip
import json

import openpyxl
import pandas as pd
import pytest

from reelsift.errors import ReelsiftError
from reelsift.sources.tables.times import seconds
from tests.support.runs import curate, listed, read, summary

ROWS = [
    {"path": "videos/bikes.mp4", "start": 1.2, "end": 5.48, "caption": "Vélos, en ville", "rating": 4},
    {"path": "videos/bigbuckbunny.mp4", "start": None, "end": None, "caption": "=a rabbit", "rating": 5},
]
CSV = 'path,start,end,caption,rating\nvideos/bikes.mp4,1.2,5.48,"Vélos, en ville",4\nvideos/bigbuckbunny.mp4,,,=a rabbit,5\n'
FORMS = {
    "clean.csv": CSV.encode(),
    "excel.CSV": (
        "\ufeffsep=;\r\nVideos\r\n;;;;\r\nFile Name;Start (s);END;Caption;rating;\r\n"
        "videos\\bikes.mp4;1,2;0:00:05,48;Vélos, en ville;4;\r\n;;;;\r\n videos/bigbuckbunny.mp4 ;;;=a rabbit;5;\r\n"
    ).encode(),
    "unicode.txt": pd.DataFrame(ROWS).to_csv(sep="\t", index=False).encode("utf-16"),
    "joined.csv.gz": gzip.compress(CSV.replace("4\n", "4\npath,start,end,caption,rating\n").encode()),
    "list.json": json.dumps(ROWS, indent=1).encode("utf-8-sig"),
    "wrapped.json": json.dumps({"version": 1, "data": ROWS}).encode(),
    "lines.jsonl": "\n\n".join(map(json.dumps, ROWS)).encode(),
    "table.parquet": pd.DataFrame(ROWS).to_parquet(),
}


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def workbook(path):
    book = openpyxl.Workbook()
    book.active.append(["Notes about this file"])
    sheet = book.create_sheet()
    for row in ["Videos"], [], list(ROWS[0]), list(ROWS[0].values()), [], list(ROWS[1].values()):
        sheet.append(row)
    sheet["C4"], sheet["D6"].data_type = dt.time(0, 0, 5, 480_000), "s"
    book.save(path)


@pytest.mark.parametrize("name", [*FORMS, "book.xlsx"])
def test_every_form_of_a_table_gives_the_same_clips(tmp_path, videos, out, name):
    (tmp_path / name).write_bytes(FORMS[name]) if name in FORMS else workbook(tmp_path / name)
    curate([tmp_path / name], out)
    assert read(out)[["source", "start_frame", "end_frame", "caption", "rating"]].values.tolist() == [
        [f"{videos}/bigbuckbunny.mp4", 0, 132, "=a rabbit", 5],
        [f"{videos}/bikes.mp4", 76, 137, "Vélos, en ville", 4],
    ]
    saved = pd.read_csv(out / "selected_clips.csv")
    assert saved[["caption", "rating", "licence"]].values.tolist() == [
        ["'=a rabbit", 5, "unknown"],
        ["Vélos, en ville", 4, "unknown"],
    ]


def test_a_plain_list(tmp_path, videos, out):
    (videos / "bikes.mp4").rename(videos / "a, b.mp4")
    (videos / "list.txt").write_text(
        f'# mine\n\na, b.mp4\n"{videos}/bigbuckbunny.mp4"\nfile://{videos}/a%2C%20b.mp4\nnone.mp4\n'
    )
    curate([videos / "list.txt"], out)
    assert (
        read(out, "videos")["status"].tolist() == ["ok", "ok", "failed"]
        and summary(out)["counts"]["videos_missing"] == 1
    )
    assert f"{videos}/none.mp4" in (out / "failed_videos.csv").read_text()


def test_extra_columns_keep_their_values_and_never_replace_ours(tmp_path, videos, out):
    (table := tmp_path / "t.csv").write_text(
        "file,code,verdict,=sum,License\nvideos/bigbuckbunny.mp4,007,bad,1.5,cc-by-nc 4.0\n"
    )
    curate([table], out)
    clip = read(out).iloc[0]
    assert clip[["code", "given_verdict", "verdict", "=sum"]].tolist() == ["007", "bad", "selected", 1.5]
    assert clip[["licence", "licence_status"]].tolist() == ["CC BY-NC 4.0", "restricted"]
    assert "'=sum" in pd.read_csv(out / "selected_clips.csv")


def test_a_new_caption_decodes_nothing_and_a_new_span_only_its_video(tmp_path, videos, out):
    (table := tmp_path / "t.csv").write_text(CSV)
    curate([table], out)
    table.write_text(CSV.replace("=a rabbit", "a hare"))
    assert "split" not in [job.stage for job in curate([table], out)] and read(out)["caption"][0] == "a hare"
    table.write_text(CSV.replace("5.48", "9"))
    assert ["bikes" in job.video for job in curate([table], out) if job.stage == "split"] == [True]


def test_rows_that_disagree_on_a_licence_get_the_least_free(tmp_path, videos, out):
    (table := tmp_path / "t.csv").write_text(
        "path,start,licence\nvideos/bikes.mp4,0,CC0\nvideos/bikes.mp4,3,CC BY-ND\nvideos/bigbuckbunny.mp4,0,\n"
    )
    rows = listed([table], out, licences=["public domain", "open"])
    assert rows[["licence", "status"]].values.tolist() == [["CC BY-ND", "filtered"], ["unknown", "filtered"]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"name,size\na,1\n", "no header with a column that reelsift knows; its first row is: name, size"),
        (b"path,caption\na.mp4,one, two\n", "line 2: 3 cells under a header of 2"),
        (b'path,caption\na.mp4,"open\nb.mp4,x\n', "line 2: unexpected end of data"),
        (b"path;start\na.mp4;1,250\n", "row 2: '1,250' may be 1.250 or 1250"),
        (b"path,start,end\na.mp4,9,3\n", "row 2: the end .* lies before the start"),
        (b"path,start\na.mp4,00:01:02:03\n", "row 2: '00:01:02:03' is not a time"),
        (b"path,path\na.mp4,b.mp4\n", "two columns are named 'path'"),
        ("path\ncafé.mp4\n".encode("cp1252"), "set tables.encoding"),
        (b"path\n", "has no rows"),
        (b"path\nabsent.mp4\n", "none of the 1 videos was found.*tables.media"),
    ],
)
def test_a_table_that_cannot_be_read_says_why(tmp_path, out, content, message):
    (tmp_path / "t.csv").write_bytes(content)
    with pytest.raises(ReelsiftError, match=message):
        listed([tmp_path / "t.csv"], out)


@pytest.mark.parametrize("name", ["t.xlsx", "t.parquet", "t.json", "t.jsonl", "t.csv.gz"])
def test_a_broken_file_is_named(tmp_path, out, name):
    (tmp_path / name).write_text('[{"path": ')
    with pytest.raises(ReelsiftError, match=name):
        listed([tmp_path / name], out)


@pytest.mark.parametrize(
    "text", ["3725.5", "3725,5", "62:05.5", "1:02:05,500", "1:02:05.5 AM", "3,725.5", "3.725,5", "1h 2m 5.5s"]
)
def test_spellings_of_a_time(text):
    assert seconds(text) == 3725.5


def test_a_tables_own_columns_can_be_bounded_and_balanced(tmp_path, videos, out):
    rows = ["bigbuckbunny.mp4;0,45;Blender", "bikes.mp4;0,48;Street", "carphone_pristine.mp4;0,4;Street"]
    (table := videos / "list.csv").write_text("\n".join(["path;match;studio", *rows]))
    curate([table], out, score={"bounds": {"match": {"min": 0.42}}}, balance={"caps": {"studio": 1}})
    clips = read(out)
    assert clips.query("verdict == 'selected'")[["studio", "match"]].values.tolist() == [
        ["Blender", 0.45],
        ["Street", 0.48],
    ]
    assert clips["reason"].iloc[-1] == "out of bounds: match 0.4 is below 0.42"
    for column, message in (
        ("studio", "'studio' for numbers, but it holds 'Blender'"),
        ("macth", "not a numeric column"),
    ):
        with pytest.raises(ReelsiftError, match=message):
            curate([table], out, score={"bounds": {column: {"min": 1}}})


@pytest.mark.parametrize(("name", "start", "filler"), [("deep.json", "", "["), ("deep.jsonl", '{"a": ', "["), ("cell.csv", "path\n", "x")])  # fmt: skip
def test_a_table_past_a_limit_is_refused(tmp_path, out, monkeypatch, name, start, filler):
    monkeypatch.setattr("reelsift.sources.tables.limits.LONGEST_CELL", 100_000)
    (tmp_path / name).write_text(start + filler * 200_000)
    with pytest.raises(ReelsiftError, match=f"{name}.*(limit|depth)"):
        listed([tmp_path / name], out)
