import shutil
import tarfile

import numpy as np
import pandas as pd
import pytest

from reelsift.config.export import Splits
from reelsift.errors import ReelsiftError
from reelsift.export.formats import FORMATS
from reelsift.export.ledger import is_whole
from reelsift.export.splits import assign_splits
from tests.export.tables import lay_out, read_jsonl


def files(folder):
    return {str(path.relative_to(folder)): path.stat().st_ino for path in folder.rglob("*") if path.is_file()}


def test_captions_are_on_one_line_and_a_much_shortened_clip_takes_its_own(tmp_path):
    cuts = [{"kept": 0.5}, {"kept": 0.9}, {"kept": 0.5}]
    clips = [*({"caption": "一只\r\ncat", "cut": cut} for cut in cuts), {"caption": None}]
    folder = lay_out(tmp_path, clips, {"clip0": "again"}, formats="folder")
    assert [path.read_text() for path in sorted(folder.glob("folder/*.txt"))] == ["again", "一只 cat", "一只 cat", ""]
    assert "3 clips have a caption. 1 of those describe a longer clip" in (folder / "README.md").read_text()


def test_open_sora_columns(tmp_path):
    folder = lay_out(tmp_path, [{"caption": 'a, "b"'}], formats="opensora") / "opensora"
    assert (folder / "meta.csv").read_bytes() == (
        b'path,text,num_frames,height,width,aspect_ratio,resolution,fps\nvideos/clip0.mp4,"a, ""b""",125,180,320,0.5625,57600,25.0\n'
    )


def test_shards_keep_to_their_size_and_are_not_written_twice(tmp_path):
    folder = lay_out(tmp_path, [{}] * 9, formats="webdataset", shard_mb=0.08) / "webdataset"
    before, names = files(folder), []
    for shard in sorted(folder.iterdir()):
        assert shard.stat().st_size <= 80_000
        with tarfile.open(shard) as tar:
            names += tar.getnames()
    assert len(before) == 3 and names == [f"clip{n}.{ending}" for n in range(9) for ending in ("json", "mp4", "txt")]
    lay_out(tmp_path, [*[{}] * 8, {"caption": "new"}], formats="webdataset", shard_mb=0.08)
    assert [name for name, inode in files(folder).items() if inode != before[name]] == ["shard-000002.tar"]


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("none", []),
        ("captions", [(0, "first"), (5, "last")]),
        ("speech", [(0, "Hello you."), (2, "Good night!")]),
        ("both", [(0, "first"), (0, "Hello you."), (2, "Good night!"), (5, "last")]),
    ],
)
def test_data_juicer_tokens_match_their_files(tmp_path, mode, expected):
    clip = {"caption": "a <__dj__video> b", "speech": "Hello you. Good night!", "frame_captions": '["first", "last"]'}
    folder = lay_out(tmp_path, [clip, {}], formats="data-juicer", interleave=mode) / "data-juicer"
    row, bare = read_jsonl(folder / "dataset.jsonl")
    chunks = "".join(f"<__dj__image> {text} <|__dj__eoc|>" for _, text in expected)
    assert row["text"] == "<__dj__video> a < __dj__video> b <|__dj__eoc|>" + chunks
    assert [(folder / name).read_text() for name in row.get("images", [])] == [f"still {n}" for n, _ in expected]
    assert (folder / row["videos"][0]).exists() and bare["text"] == "<__dj__video> <|__dj__eoc|>"


def test_nothing_that_is_passed_on_names_a_local_folder_or_a_secret(tmp_path):
    hostile = {"licence": "a|b <img src=x>\n# c", "attribution": "=1+1"}
    clips = [
        {"source": "/home/private/a.mp4"},
        {"source": "https://me:private@host/a.mp4?signature=private", **hostile},
    ]
    folder = lay_out(tmp_path, clips, formats=list(FORMATS))
    assert not [name for name in files(folder) if b"private" in (folder / name).read_bytes()]
    assert pd.read_parquet(folder / "manifest.parquet")["source"].tolist() == ["a.mp4", "https://host/a.mp4"]
    assert "| a\\|b \\<img src=x\\> # c | 1 |" in (folder / "README.md").read_text()
    assert pd.read_csv(folder / "attribution.csv")["attribution"][1] == "'=1+1"


def test_our_stale_files_go_and_the_users_stay(tmp_path):
    folder = lay_out(tmp_path, [{"caption": "ours"}] * 4, formats="folder opensora")
    theirs = ["folder/clip9.mp4", "folder/clip0.txt", "folder/clip3.txt", "README.md"]
    for name in theirs:
        (folder / name).write_text("mine")
    lay_out(tmp_path, [{"caption": "newer"}] * 2, formats="folder")
    assert [(folder / name).read_text() for name in theirs] == ["mine"] * 4
    assert sorted(files(folder / "folder")) == [
        "clip0.mp4",
        "clip0.txt",
        "clip1.mp4",
        "clip1.txt",
        "clip3.txt",
        "clip9.mp4",
    ]
    assert (folder / "folder/clip1.txt").read_text() == "newer" and not (folder / "opensora").exists()
    assert is_whole(folder, "settings") and not is_whole(folder, "others")
    (folder / "folder/clip1.mp4").unlink()
    assert not is_whole(folder, "settings")


def test_a_file_in_the_way_stops_the_export_and_what_it_wrote_is_still_ours(tmp_path):
    (theirs := tmp_path / "export/opensora/meta.csv").parent.mkdir(parents=True)
    theirs.write_text("mine")
    with pytest.raises(ReelsiftError, match=r"meta\.csv is in the way"):
        lay_out(tmp_path, [{}], formats="opensora")
    assert list(files(lay_out(tmp_path, [{}], formats="folder") / "opensora")) == ["meta.csv"]
    assert theirs.read_text() == "mine"


def test_a_copied_export_is_still_ours(tmp_path):
    shutil.copytree(lay_out(tmp_path, [{}] * 2, formats="folder"), tmp_path / "copy/export", copy_function=shutil.copy)
    assert sorted(files(lay_out(tmp_path / "copy", [{}], formats="folder") / "folder")) == ["clip0.mp4", "clip0.txt"]


def candidates(videos):
    clips = pd.DataFrame({"footage": np.repeat([f"/v{number}" for number in range(videos)], 3), "duplicate_of": None})
    return clips.assign(clip_id=[f"c{number}" for number in clips.index])


def test_no_source_and_no_shared_footage_is_on_two_sides():
    clips = candidates(2000)
    pairs = np.random.default_rng(0).choice(len(clips), (600, 2), replace=False)
    clips.loc[pairs[:, 0], "duplicate_of"] = clips["clip_id"][pairs[:, 1]].to_numpy()
    sides = assign_splits(clips, clips, Splits(validation=0.1, test=0.2))
    assert (sides.groupby(clips["footage"]).nunique() == 1).all()
    assert sides[pairs[:, 0]].tolist() == sides[pairs[:, 1]].tolist()
    assert sides.value_counts(normalize=True).to_dict() == pytest.approx(
        {"train": 0.7, "test": 0.2, "validation": 0.1}, abs=0.04
    )


def test_videos_stay_on_their_side_as_the_set_grows_and_no_side_is_empty():
    few, some, more = (assign_splits(c, c, Splits(validation=0.05, test=0.05)) for c in map(candidates, (3, 200, 400)))
    assert some.equals(more[: len(some)])
    assert set(few) == {"train", "validation", "test"}
