"""Tables and addresses, through the real command: what is read, and what is passed on."""

import json
from base64 import b64encode

import pandas as pd
import pytest

from reelsift.export.formats import FORMATS
from tests.support.media import ffmpeg
from tests.support.runs import call, config_file, read

pytestmark = pytest.mark.slow
PRIVATE = "private folder"
SETTINGS = {"clips": {"whole": True, "min_seconds": 0.5}, "score": {"min_score": 0}, "dedup": {"enabled": False}}


def run(folder, sources, **config):
    call("reelsift", "run", "--config", config_file(folder / "c.yaml", sources, folder / "out", **config), cwd=folder)
    return folder / "out"


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    """Spans in every spelling, of a video whose frames come at half the rate from frame 50 on."""
    folder = tmp_path_factory.mktemp("tables") / PRIVATE
    folder.mkdir()
    slowing = "setpts='if(lt(N,50),N,2*N-50)/25/TB'"
    video = ffmpeg(f'-f lavfi -i testsrc2=s=320x240:r=25:d=6 -vf "{slowing}" -fps_mode vfr', folder / "a.mp4")
    (folder / "curve.cube").write_text("LUT_1D_SIZE 2\n0 0 0\n1 1 1\n")
    tables = {
        "duration.csv": "path,start,end,duration,creator,licence\na.mp4,1,,2,Ann,CC BY 4.0\n",
        "frames.csv": "path,start_frame,end_frame\na.mp4,60,90\na.mp4,900,990\n",
        "in.csv": "path,in,out\na.mp4,0,2\n",
        "from.csv": "path,from,to\na.mp4,0:06,0:08\n",
        "internvid.jsonl": json.dumps({"YoutubeID": str(video), "Start_timestamp": 4, "End_timestamp": 6}),
    }
    for name, text in tables.items():
        (folder / name).write_text(text)
    export = {"formats": list(FORMATS), "video_filters": f"lut1d=file='{folder}/curve.cube'"}
    return run(folder, [folder / name for name in tables], export=export, **SETTINGS)


def test_spans_are_read_exactly(first_run):
    spans = read(first_run)[["start_frame", "end_frame"]].to_numpy().tolist()
    assert spans == [[0, 50], [25, 63], [60, 90], [75, 100], [100, 125]]
    assert "before the start of 1 of its given spans" in read(first_run, "videos")["reason"][0]


def test_an_export_names_no_local_folder(first_run):
    manifest = read(first_run / "export", "manifest")
    assert set(manifest["attribution"]) == {'"a" by Ann (CC BY 4.0)'} and PRIVATE not in manifest.to_json()
    assert json.loads((first_run / "export/internvid/internvid.jsonl").read_text().splitlines()[3]) == {
        "YoutubeID": "a.mp4",
        "Start_timestamp": 4,
        "End_timestamp": 6,
    }
    files = [path for path in (first_run / "export").rglob("*") if path.is_file()]
    assert [path for path in files if PRIVATE.encode() in path.read_bytes()] == []


@pytest.mark.parametrize("name", ["clips.parquet", "selected_clips.csv"])
def test_our_own_tables_give_the_same_clips(first_run, tmp_path, name):
    again = run(tmp_path, [first_run / name], **SETTINGS)
    columns = ["clip_id", "start_s", "end_s", "licence", "attribution"]
    pd.testing.assert_frame_equal(read(again)[columns], read(first_run)[columns])


def test_secrets_reach_the_server_and_no_table(tmp_path, web):
    video = ffmpeg("-f lavfi -i testsrc2=s=320x240:d=2", tmp_path / "v.mp4").read_bytes()
    addresses = [
        web.serve("/a.mp4", video).replace("//", "//ann:SECRET/1@"),
        web.serve("/b.mp4", video).replace("//", "//ann:SECRET#2@"),
        web.serve("/c.mp4", video) + "?st=SECRET&e=1900000000",
        web.serve("/exp=1~hmac=SECRET/d.mp4", video),
    ]
    (tmp_path / "list.txt").write_text("\n".join(addresses))
    call("reelsift", "catalog", "list.txt", "--out", "out", cwd=tmp_path)
    out = run(tmp_path, [tmp_path / "list.txt"])

    assert list(pd.read_csv(out / "catalog.csv")["source"]) == [f"{web.url}/{name}.mp4" for name in "abcd"]
    assert set(read(out, "videos")["status"]) == {"ok"}
    assert web.asked("/b.mp4")[0].headers["Authorization"] == f"Basic {b64encode(b'ann:SECRET#2').decode()}"
    readable_by_others = [path for path in out.rglob("*") if path.is_file() and "locations" not in path.parts]
    assert [path for path in readable_by_others if b"SECRET" in path.read_bytes()] == []
