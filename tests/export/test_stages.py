import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from reelsift.export.formats import FORMATS
from reelsift.export.orders import shortened_clips
from reelsift.export.store import Store
from reelsift.video.stored_clip import clips_of
from reelsift.workflow.cleaning import free_unused
from reelsift.workflow.latest import latest_run
from tests.export.numbered import number_of, numbered, numbers, pictures
from tests.support.runs import call, config_file, curate, read

SMALL = {"formats": ["folder"], "speed": "ultrafast", "height": {"max": 96}}
KEEP_ALL = {
    "split": {"detector": "fixed"},
    "clips": {"min_seconds": 1, "target_seconds": 3},
    "score": {"min_score": 0, "reject": dict.fromkeys(["blurred", "static", "shaking"])},
    "dedup": {"enabled": False},
}
LOADERS = """
import glob, json, sys, datasets, webdataset
shards = sorted(glob.glob(sys.argv[1] + "/webdataset/*/*.tar"))
found = {"webdataset": {s["__key__"]: [s["json"]["split"], len(s["mp4"])] for s in webdataset.WebDataset(shards, shardshuffle=False).decode()}}
for name in "videofolder", "webdataset":
    splits = datasets.load_dataset(name, data_dir=f"{sys.argv[1]}/{name}")
    found[f"datasets {name}"] = {
        row.get("clip_id") or row["__key__"]: [split, len(row.get("video") or row["mp4"])] for split in splits for row in splits[split]
    }
print(json.dumps(found))
"""


@pytest.fixture
def source(tmp_path):
    """Gives clips of 75, 75 and 50 frames."""
    return numbered(tmp_path / "numbered.mp4")


def stored(out):
    return {path: path.stat().st_ino for path in out.glob("work/clips/*/*/*.mp4")}


def manifest(out):
    return pd.read_parquet(out / "export" / "manifest.parquet")


def test_without_formats_there_are_no_jobs(source, tmp_path):
    assert not {job.stage for job in curate([source], tmp_path / "out", **KEEP_ALL)} & {"cut", "export"}


def test_a_clip_is_encoded_once_whatever_the_selection_formats_and_experiments(source, tmp_path):
    out = tmp_path / "out"
    curate([source], out, **KEEP_ALL, export=SMALL, caps={"selected": 1})
    first = stored(out)
    more = {"experiments": {"tars": {"export": {"formats": ["webdataset", "folder"]}, "caps": {"selected": 2}}}}
    assert [job.stage for job in curate([source], out, **KEEP_ALL, export=SMALL, **more)].count("cut") == 1
    assert (len(first), len(stored(out))) == (1, 3) and first.items() <= stored(out).items()
    assert len(manifest(out / "experiments/tars")) == 2
    for clip in read(out).itertuples():
        file = out / "export/folder" / f"{clip.clip_id}.mp4"
        assert numbers(file) == list(range(clip.start_frame, clip.end_frame))
        assert file.stat().st_ino in stored(out).values()
    assert curate([source], out, **KEEP_ALL, export=SMALL, **more) == []

    before = stored(out)
    curate([source], out, **KEEP_ALL, export=SMALL, caps={"selected": 1})
    assert stored(out) == before
    assert {path.stem for path in (out / "export/folder").iterdir()} == set(manifest(out)["clip_id"])
    assert len(manifest(out)) == 1


def test_lost_files_come_back_and_unused_ones_can_be_freed(source, tmp_path):
    curate([source], out := tmp_path / "out", **KEEP_ALL, export=SMALL)
    for lost in ["export/folder"], ["export", "work/clips"]:
        for name in lost:
            shutil.rmtree(out / name)
        curate([source], out, **KEEP_ALL, export=SMALL)
        assert len(list(out.glob("export/folder/*.mp4"))) == 3
    curate([source], out, **KEEP_ALL, export=SMALL | {"crf": 30})
    free_unused(latest_run(out)[0], dry_run=False)
    assert set(stored(out).values()) == {path.stat().st_ino for path in out.glob("export/folder/*.mp4")}


def test_a_shape_chosen_later_lists_the_short_clips_and_captions_the_shortened_again(source, tmp_path, chat_server):
    chat_server.script = chat_server.fill_in
    words = {"review": {**chat_server.settings(), "backend": "none"}, "caption": {"enabled": True, "backend": "openai"}}
    curate([source], out := tmp_path / "out", **KEEP_ALL, **words, export=SMALL | {"frames": 51})
    assert pd.read_csv(out / "export/left_out.csv")["reason"].tolist() == [
        "too short: it has 50 frames, and 51 are needed"
    ]
    plan = latest_run(out)[0]
    orders = pd.concat(map(pd.read_parquet, out.glob("work/assign/*/*.shares/*.parquet"))).dropna(subset="stored_as")
    shortened = shortened_clips(
        orders.astype({"caption_is_edited": bool}), Store.of(plan.layout, plan.settings.export), plan.settings
    )
    shown = [list(map(number_of, clip.stills)) for clip in clips_of(shortened)]
    assert shown == [list(range(0, 51, 10)), list(range(75, 126, 10))]
    assert sorted(read(out)["caption"]) == ["text 0", "text 1", "text 2"]
    assert sorted(manifest(out)["caption"]) == ["text 3", "text 4"]


def test_only_remote_sources_with_a_clip_to_cut_are_fetched_again(tmp_path, demo, web):
    films = {f"/{name}.mp4": demo[name].read_bytes() for name in ("bikes", "bigbuckbunny")}
    urls, out = [web.serve(*film) for film in films.items()], tmp_path / "out"

    def fetched(**config):
        web.requests.clear()
        curate(urls, out, **config)
        assert not list(out.glob("work/downloads/*/*"))
        return sorted(request.path for request in web.requests)

    tall = {"bounds": {"height": {"min": 700}}}
    assert fetched(score=tall, export=SMALL) == ["/bigbuckbunny.mp4", "/bikes.mp4"]  # Kept between split and cut.
    assert fetched(export=SMALL) == ["/bikes.mp4"]
    assert len(manifest(out)) == 4 and fetched(export=SMALL | {"formats": ["webdataset"]}) == []

    web.serve("/bigbuckbunny.mp4", films["/bigbuckbunny.mp4"][:-1] + b"?")
    fetched(export=SMALL | {"crf": 30})
    [row] = pd.read_csv(out / "export/left_out.csv").itertuples()
    assert (row.source, row.reason[:7], len(manifest(out))) == (urls[1], "changed", 3)


def test_a_run_that_selects_nothing_exports_nothing(source, tmp_path):
    for score in 0, 100:
        config = KEEP_ALL | {"score": KEEP_ALL["score"] | {"min_score": score}}
        curate(
            [source],
            out := tmp_path / "out",
            **config,
            export=SMALL | {"formats": list(FORMATS), "splits": {"test": 0.1}},
        )
        assert len(manifest(out)) == (0 if score else 3)
    assert not [path for path in (out / "export").iterdir() if path.is_dir()]


def test_a_source_that_changes_during_the_run_is_refused_by_name_and_tried_again(source, tmp_path, chat_server):
    sources, out = [source, other := numbered(tmp_path / "other.mp4", frames=50)], tmp_path / "out"
    original = other.read_bytes()

    def change_the_source(number):
        other.write_bytes(original[:-1] + b"?")
        return chat_server.fill_in(number)

    chat_server.script = change_the_source
    curate(sources, out, **KEEP_ALL, export=SMALL, review=chat_server.settings())
    [row] = pd.read_csv(out / "export/left_out.csv").itertuples()
    assert (row.source, row.reason[:7], len(manifest(out))) == ("other.mp4", "changed", 3)
    other.write_bytes(original)
    assert curate(sources, out, **KEEP_ALL, export=SMALL, review=chat_server.settings()).rules == [
        "assign",
        "cut",
        "export",
    ]
    assert len(manifest(out)) == 4


@pytest.mark.slow
def test_embeddings_go_along(source, tmp_path):
    curate([source], out := tmp_path / "out", **KEEP_ALL, embed={"enabled": True}, export=SMALL | {"embeddings": True})
    vectors = np.load(out / "export/embeddings.npy").astype(float)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([1] * len(manifest(out)), abs=0.01)


@pytest.mark.slow
def test_the_workflow_makes_an_export_that_the_real_libraries_load_after_a_move(videos, tmp_path):
    shape = {"fps": 8, "frames": 17, "buckets": ["128x96"], "splits": {"test": 0.3}, "shard_mb": 0.1}
    config = config_file(
        tmp_path / "config.yaml", [videos], out := tmp_path / "out", export={"formats": list(FORMATS), **shape}
    )
    assert "clips exported" in call("reelsift", "run", "--config", config, cwd=tmp_path)
    listed, clips = manifest(out), read(out).query("verdict == 'selected'")
    assert (
        listed[["clip_id", "start_frame", "end_frame"]].values.tolist()
        == clips[["clip_id", "start_frame", "end_frame"]].values.tolist()
    )
    assert set(listed["split"]) == {"train", "test"}
    assert {np.shape(pictures(path)) for path in out.glob("export/folder/*/*.mp4")} == {(17, 96, 128, 3)}
    made = (out / "export/manifest.parquet").stat().st_mtime_ns
    call("reelsift", "run", "--config", config, cwd=tmp_path)
    assert (out / "export/manifest.parquet").stat().st_mtime_ns == made

    moved = (out / "export").rename(tmp_path / "moved")
    shutil.rmtree(out)
    offline = {**os.environ, "HF_HOME": str(tmp_path / "hf"), "HF_HUB_OFFLINE": "1", "HF_DATASETS_OFFLINE": "1"}
    found = json.loads(subprocess.check_output([sys.executable, "-c", LOADERS, moved], env=offline, timeout=300))
    assert found["webdataset"] == {row.clip_id: [row.split, row.size_bytes] for row in listed.itertuples()}
    for name in "datasets videofolder", "datasets webdataset":
        assert found[name] == {row.clip_id: [row.split, 17] for row in listed.itertuples()}
