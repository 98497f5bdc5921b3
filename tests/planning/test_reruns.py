import shutil

import pandas as pd
import pytest

from reelsift.config.load import validate, with_absolute_paths
from reelsift.config.settings import Packs
from reelsift.errors import ReelsiftError
from reelsift.planning.catalog import new_packs
from reelsift.planning.plan import latest_run
from reelsift.records import Video
from reelsift.running import housekeeping
from reelsift.running.prepare import make_plan
from reelsift.running.resources import request
from reelsift.stages import split
from tests.support.media import ffmpeg
from tests.support.runs import assert_same_results, configuration, read, run_stages, summary

ONE_EACH = {"cpu_videos": 1, "gpu_videos": 1}


def stages(jobs):
    return [job.stage for job in jobs]


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def test_results_do_not_depend_on_packing(tmp_path, videos, out):
    run_stages([videos], out)
    assert stages(run_stages([videos], tmp_path / "single", packs=ONE_EACH)).count("split") == 3
    assert_same_results(out, tmp_path / "single")


def test_adding_changing_and_removing_a_video_touches_no_other(tmp_path, videos, out, demo):
    run_stages([videos], out)
    shutil.copy(demo["carphone_distorted"], videos / "new.mp4")
    assert {job.video.split("-")[1] for job in run_stages([videos], out) if job.video != "all"} == {"new"}
    shutil.copy(demo["carphone_pristine"], videos / "bikes.mp4")
    assert {job.video.split("-")[1] for job in run_stages([videos], out) if job.video != "all"} == {"bikes"}
    (videos / "bigbuckbunny.mp4").unlink()
    assert stages(run_stages([videos], out)) == ["dedup", "select"]
    run_stages([videos], tmp_path / "fresh")
    assert_same_results(out, tmp_path / "fresh")


def test_a_killed_split_goes_on_with_the_next_video(videos, out, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(split, "_gather", interrupt)
        run_stages([videos], out)
    monkeypatch.setattr(split, "scan", None)
    run_stages([videos], out)
    assert read(out, "videos")["status"].tolist() == ["ok"] * 3


def test_video_bounds_spare_the_decode_and_can_be_changed_freely(videos, out):
    run_stages([videos], out, videos={"height": {"min": 200}})
    carphone = read(out, "videos").iloc[2]
    assert (carphone.status, carphone.reason) == ("filtered", "height 144 is below videos.height.min (200)")
    assert pd.isna(carphone.frames)
    assert stages(run_stages([videos], out, videos={"height": {"min": 700}})) == ["dedup", "select"]
    assert len(read(out)) == 1 and len(read(out, "shots")) == 1
    assert ["carphone" in job.video for job in run_stages([videos], out) if job.stage == "split"] == [True]


def test_a_header_that_lies_filters_nothing(shared, out):
    run_stages([shared / "awkward/mpeg1_wrong_duration.mpg"], out, videos={"duration_s": {"min": 1}})
    assert read(out, "videos")["status"].tolist() == ["ok"]


def test_a_run_without_any_clip_still_writes_its_tables(tmp_path, out, chat_server):
    run_stages([ffmpeg("-f lavfi -i testsrc2=d=1", tmp_path / "short.mp4")], out, review=chat_server.settings())
    assert read(out).empty
    assert pd.read_csv(out / "failed_videos.csv")["reason"].tolist() == ["no clip: no shot lasts 2 s"]


def test_experiments_share_what_they_agree_on(videos, out, chat_server):
    experiments = {"strict": {"score": {"min_score": 90}}, "short": {"clips": {"min_seconds": 1}}}
    ran = stages(run_stages([videos], out, review=chat_server.settings(), experiments=experiments))
    assert [ran.count(stage) for stage in ("ffprobe", "split", "review", "select")] == [1, 2, 2, 3]
    selected = [summary(out / name)["counts"]["selected"] for name in ("experiments/strict", "", "experiments/short")]
    assert selected[0] < selected[1] < selected[2]


def test_a_pilot_projects_the_whole_and_its_work_is_reused(tmp_path, out, demo):
    for number in range(6):
        shutil.copy(demo["carphone_pristine"], tmp_path / f"{number}.mp4")
    run_stages([tmp_path], out, sample=2, packs=ONE_EACH, dedup={"enabled": False})
    whole = summary(out)["projection"]
    assert (len(read(out, "videos")), whole["videos"], whole["selected"]) == (2, 6, 6)
    assert stages(run_stages([tmp_path], out, packs=ONE_EACH)).count("split") == 4
    stored = sum(path.stat().st_size for path in (out / "work").glob("s*/*/*"))
    assert whole["disk_gb"] * 1e9 == pytest.approx(stored, rel=0.1)


def test_results_so_far(videos, out):
    run_stages([videos], out, packs=ONE_EACH, stages=["download", "ffprobe", "split", "score"])
    next((out / "work/score").glob("*/*bikes*.parquet")).unlink()
    assert len(read(housekeeping.snapshot(latest_run(out)[0], 1), "videos")) == 2
    assert not (out / "clips.parquet").exists()


def test_cleaning_frees_only_what_no_setting_uses(videos, out, chat_server):
    review = chat_server.settings()
    run_stages([videos], out, review=review, split={"frame_size": 256})
    run_stages([videos], out, review=review)
    assert housekeeping.free_unused(latest_run(out)[0], dry_run=False) > 100_000
    assert len(list(out.glob("work/split/*/*.frames"))) == 1
    assert run_stages([videos], out, review=review) == []
    assert "split" in stages(run_stages([videos], out, review=review, split={"frame_size": 256}))
    assert len(chat_server.questions) == 5 + 4  # The smallest video has the same frames at both sizes.


@pytest.mark.parametrize(("source", "message"), [("/no/such", "does not exist"), ("ftp://host/a.mp4", "not a file")])
def test_a_source_that_cannot_be_read_is_named(out, source, message):
    with pytest.raises(ReelsiftError, match=message):
        run_stages([source], out)


@pytest.mark.parametrize(
    ("count", "megabytes", "least", "most"), [(10, 5, 1, 1), (10, 4000, 10, 10), (100_000, 3, 50, 400)]
)
def test_cluster_packs_are_minutes_of_work(count, megabytes, least, most):
    videos = [Video(f"v{n}", "", megabytes * 10**6, 0) for n in range(count)]
    packs = new_packs(videos, [], Packs(), on_cluster=True)
    assert least <= len(packs) <= most
    assert [video for pack in packs for video in pack.videos] == videos


def test_a_gpu_is_asked_for_only_by_a_job_that_runs_a_model(videos, out, chat_server):
    run_stages([videos], out)

    def review_request(attempt=1, **config):
        plan, _ = make_plan(with_absolute_paths(validate(configuration([videos], out, **config))), on_cluster=True)
        return request(plan, plan.jobs("review")[0], attempt, has_inputs=True)

    first, second = review_request(review={"backend": "ollama"}), review_request(2, review={"backend": "ollama"})
    assert first.gpu and second.mem_mb > first.mem_mb and second.minutes > first.minutes
    assert not review_request(review=chat_server.settings()).gpu
    assert not review_request(review={"backend": "ollama"}, score={"min_score": 100}).gpu
