import shutil

import pandas as pd
import pytest

from reelsift.config.settings import Packs
from reelsift.errors import ReelsiftError
from reelsift.records import Video
from reelsift.stages import split
from reelsift.storage.packs import Roster
from reelsift.workflow.cleaning import free_unused
from reelsift.workflow.latest import latest_run
from reelsift.workflow.packing import new_packs
from reelsift.workflow.snapshot import write_snapshot
from tests.support.media import ffmpeg
from tests.support.runs import assert_same_results, curate, read, summary

ONE_EACH = {"cpu_videos": 1, "gpu_videos": 1}


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def test_results_do_not_depend_on_packing(tmp_path, videos, out):
    curate([videos], out)
    assert curate([videos], tmp_path / "single", packs=ONE_EACH).rules.count("split") == 3
    assert_same_results(out, tmp_path / "single")


def test_adding_changing_and_removing_a_video_touches_no_other(tmp_path, videos, out, demo):
    curate([videos], out)
    shutil.copy(demo["carphone_distorted"], videos / "new.mp4")
    assert {job.video.split("-")[1] for job in curate([videos], out) if job.video != "all"} == {"new"}
    shutil.copy(demo["carphone_pristine"], videos / "bikes.mp4")
    assert {job.video.split("-")[1] for job in curate([videos], out) if job.video != "all"} == {"bikes"}
    (videos / "bigbuckbunny.mp4").unlink()
    assert curate([videos], out).rules == ["dedup", "select"]
    curate([videos], tmp_path / "fresh")
    assert_same_results(out, tmp_path / "fresh")


def test_a_killed_split_goes_on_with_the_next_video(videos, out, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    curate([videos], out, "--until", "ffprobe")
    [probed], [roster] = out.glob("work/ffprobe/*/*.json"), out.glob("work/rosters/*")
    inputs = probed, Roster.load(roster), [latest_run(out)[0].settings], 1
    outputs = {"scans_file": out / "scans.parquet", "frames_file": out / "scans.frames"}
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(split, "_gather", interrupt)
        split.run(*inputs, **outputs)
    monkeypatch.setattr(split, "scan", None)
    assert len(split.run(*inputs, **outputs)) == 3


def test_video_bounds_spare_the_decode_and_can_be_changed_freely(videos, out):
    curate([videos], out, videos={"height": {"min": 200}})
    carphone = read(out, "videos").iloc[2]
    assert (carphone.status, carphone.reason) == ("filtered", "height 144 is below videos.height.min (200)")
    assert pd.isna(carphone.frames)
    assert curate([videos], out, videos={"height": {"min": 700}}).rules == ["dedup", "select"]
    assert len(read(out)) == 1 and len(read(out, "shots")) == 1
    assert ["carphone" in job.video for job in curate([videos], out) if job.stage == "split"] == [True]


def test_a_header_that_lies_filters_nothing(shared, out):
    curate([shared / "awkward/mpeg1_wrong_duration.mpg"], out, videos={"duration_s": {"min": 1}})
    assert read(out, "videos")["status"].tolist() == ["ok"]


def test_a_run_without_any_clip_still_writes_its_tables(tmp_path, out, chat_server):
    curate([ffmpeg("-f lavfi -i testsrc2=d=1", tmp_path / "short.mp4")], out, review=chat_server.settings())
    assert read(out).empty
    assert pd.read_csv(out / "failed_videos.csv")["reason"].tolist() == ["no clip: no shot lasts 2 s"]


def test_experiments_share_what_they_agree_on(videos, out, chat_server):
    experiments = {"strict": {"score": {"min_score": 90}}, "short": {"clips": {"min_seconds": 1}}}
    ran = curate([videos], out, review=chat_server.settings(), experiments=experiments).rules
    assert [ran.count(stage) for stage in ("ffprobe", "split", "review", "select")] == [1, 2, 2, 3]
    selected = [summary(out / name)["counts"]["selected"] for name in ("experiments/strict", "", "experiments/short")]
    assert selected[0] < selected[1] < selected[2]


def test_a_pilot_projects_the_whole_and_its_work_is_reused(tmp_path, out, demo):
    for number in range(6):
        shutil.copy(demo["carphone_pristine"], tmp_path / f"{number}.mp4")
    curate([tmp_path], out, sample=2, packs=ONE_EACH, dedup={"enabled": False})
    whole = summary(out)["projection"]
    assert (len(read(out, "videos")), whole["videos"], whole["selected"]) == (2, 6, 6)
    assert curate([tmp_path], out, packs=ONE_EACH).rules.count("split") == 4
    stored = sum(path.stat().st_size for path in (out / "work").glob("s*/*/*"))
    assert whole["disk_gb"] * 1e9 == pytest.approx(stored, rel=0.1)


def test_results_so_far(videos, out):
    curate([videos], out, "--until", "score", packs=ONE_EACH)
    next((out / "work/score").glob("*/*bikes*.parquet")).unlink()
    assert len(read(write_snapshot(latest_run(out)[0], 1), "videos")) == 2
    assert not (out / "clips.parquet").exists()


def test_cleaning_frees_only_what_no_setting_uses(videos, out, chat_server):
    review = chat_server.settings()
    curate([videos], out, review=review, split={"frame_size": 256})
    curate([videos], out, review=review)
    assert free_unused(latest_run(out)[0], dry_run=False) > 100_000
    assert len(list(out.glob("work/split/*/*.frames"))) == 1
    assert curate([videos], out, review=review) == []
    assert "split" in curate([videos], out, review=review, split={"frame_size": 256}).rules
    assert len(chat_server.questions) == 5 + 4  # The smallest video has the same frames at both sizes.


@pytest.mark.parametrize(("source", "message"), [("/no/such", "does not exist"), ("ftp://host/a.mp4", "not a file")])
def test_a_source_that_cannot_be_read_is_named(out, source, message):
    with pytest.raises(ReelsiftError, match=message):
        curate([source], out)


@pytest.mark.parametrize(
    ("count", "megabytes", "least", "most"), [(10, 5, 1, 1), (10, 4000, 10, 10), (100_000, 3, 50, 400)]
)
def test_cluster_packs_are_minutes_of_work(count, megabytes, least, most):
    videos = [Video(f"v{n}", "", megabytes * 10**6, 0) for n in range(count)]
    packs = new_packs(videos, [], Packs(), on_cluster=True)
    assert least <= len(packs) <= most
    assert [video for pack in packs for video in pack.videos] == videos


def test_a_gpu_is_asked_for_only_by_a_job_that_runs_a_model(videos, out, chat_server):
    curate([videos], out)
    fetched = {"review": {"backend": "openai", "server_command": ["serve", "{port}"]}}
    curate([videos], out, "--until", "fetch", **fetched)
    assert "gpu=1" in curate([videos], out, "--dry-run", **fetched).said
    assert "gpu=1" not in curate([videos], out, "--dry-run", review=chat_server.settings()).said
