"""A fault of the surroundings never removes a result."""

import random
import shutil
import subprocess
import threading

import pandas as pd
import pytest

from reelsift.errors import ReelsiftError
from reelsift.stages import select
from tests.support.runs import assert_same_results, call, config_file, finish, read, start, unavailable, wait_until
from tests.support.small import Project, footage

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("kind", ["links to files", "link to a folder", "table"])
def test_a_disk_that_is_away_for_a_run_loses_nothing(project, kind):
    disk, sources = project.folder / "disk", ["videos"]
    footage(disk / "d.mp4", seed=4)
    if kind == "table":
        (project.folder / "list.csv").write_text("path,caption\nvideos/a.mp4,one\ndisk/d.mp4,two\n")
        sources = ["list.csv"]
    else:
        (project.videos / "linked.mp4" if "files" in kind else project.videos / "linked").symlink_to(
            disk / "d.mp4" if "files" in kind else disk
        )
    project.command(sources=sources)
    clips, files, work = project.clips(), project.exported(), project.costly_work()

    away = disk.rename(project.folder / "away")
    said = project.command(sources=sources, score={"min_score": 1})
    assert "cannot be reached now: 1" in said and "0 removed" in said
    call("reelsift", "clean", project.out, cwd=project.folder)
    assert project.clips().equals(clips) and project.exported() == files
    away.rename(disk)
    assert "cannot be reached" not in project.command(sources=sources)
    assert project.costly_work()[::2] == work[::2] and project.exported() == files


def test_an_empty_mount_point_is_not_taken_for_deleted_videos(project):
    (disk := project.videos / "disk").mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "tmpfs", disk], capture_output=True).returncode:
        unavailable("a file system cannot be mounted without root")
    try:
        footage(disk / "d.mp4", seed=4)
        project.run()
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)
    (project.videos / "a.mp4").unlink()
    assert "cannot be reached now: 1" in (said := project.command()) and "2 removed" in said
    assert sorted(set(project.manifest()["source"])) == ["b.mp4", "c.mp4", "d.mp4"]


def test_an_export_stays_when_its_clips_cannot_be_made_again_for_now(project):
    (project.videos / "linked.mp4").symlink_to(target := footage(project.folder / "d.mp4", seed=4))
    project.run()
    files = project.exported()
    target.rename(project.folder / "away")
    said = project.command(split={"frame_size": 160}, succeeds=False)
    assert "is left as it was, because 2 of its clips" in said and project.exported() == files


def test_a_pilot_other_sources_and_a_run_without_formats_leave_the_export_alone(project):
    project.run()
    files = project.exported()
    assert "this pilot leaves it as it is" in project.command("--sample", 1)
    assert len(read(project.out, "videos")) == 1

    footage(project.folder / "others/x.mp4", seed=9)
    assert "Choose another --out" in project.command(sources=["others"], succeeds=False)
    assert "stale" not in project.command(export={"formats": []})
    assert "export is stale" in project.command(export={"formats": []}, caps={"selected": 1})
    assert project.exported() == files
    assert "3 clips exported" in (said := project.command(caps={"selected": 1})) and "3 removed" in said


def test_a_lost_pack_file_gives_its_name_to_no_other_videos(project):
    project.run()
    [pack] = project.out.glob("work/catalog/*")
    pack.unlink()
    (project.videos / "a.mp4").unlink()
    project.add(d=4, e=5)
    asked = len(project.server.questions)
    project.command()
    assert sorted(set(project.manifest()["source"])) == ["b.mp4", "c.mp4", "d.mp4", "e.mp4"]
    assert len(project.server.questions) - asked == 8  # A review and a caption for each new clip.


def test_lost_journals_are_asked_again(project):
    project.run()
    clips, files = project.clips(), project.exported()
    shutil.rmtree(project.out / "work/journals")
    project.command(dedup={"min_likeness": 0.95})
    assert project.clips().equals(clips) and project.exported() == files


def test_a_reference_video_that_cannot_be_read_stops_the_run(project):
    (project.folder / "benchmark.mp4").write_bytes(b"not a video")
    said = project.command(dedup={"reference": ["benchmark.mp4"]}, succeeds=False)
    assert "benchmark.mp4 cannot be used" in said and not (project.out / "selected_clips.csv").exists()


@pytest.mark.parametrize("stage", ["download", "ffprobe"])
def test_a_damaged_list_of_videos_is_written_again(project, stage):
    project.settings = {"export": {"formats": []}, "caption": {"enabled": False}}
    project.run()
    clips = project.clips()
    next(project.out.glob(f"work/{stage}/*/*.json")).write_text('{"videos": [')
    assert stage in project.run().rules and project.clips().equals(clips)


def fail_in_select():
    def fail(*arguments):
        raise OSError("the disk failed")

    select.final_outcome = fail


def test_a_failing_job_leaves_the_old_tables(project):
    project.run()
    clips = project.clips()
    with pytest.raises(ReelsiftError, match=r"select: .*the disk failed"):
        project.run(score={"min_score": 100}, patch=fail_in_select)
    assert project.clips().equals(clips) and (project.out / "selected_clips.csv").exists()


def test_a_sheet_that_is_filled_in_during_a_run_is_kept_and_counts(project):
    by_picture, go_on = project.server.script, threading.Event()
    project.server.script = lambda number: by_picture(number) | ({"confidence": 0.1} if number == 0 else {})
    project.run()
    project.add(d=4)
    asked = len(project.server.questions)
    project.server.script = lambda number: (go_on.wait(300), by_picture(number))[1]
    config = config_file(project.folder / "config.yaml", ["videos"], "results", **project.config())
    run = start("reelsift", "run", "--config", config, cwd=project.folder)
    try:
        wait_until(lambda: len(project.server.questions) > asked, run)
        sheet = pd.read_csv(project.out / "review_required.csv").assign(decision="accept")
        sheet.to_csv(project.out / "review_required.csv", index=False)
    finally:
        go_on.set()
    finish(run)
    project.run()
    assert project.clips().at[sheet["clip_id"][0], "human_verdict"] == "selected"


def test_an_edited_subtitle_file_is_read_again(project):
    for words in "First words", "Other words":
        (project.videos / "a.srt").write_text(f"1\n00:00:00,100 --> 00:00:01,900\n{words}\n")
        project.command(measures=["subtitles"], export={"formats": []})
        assert project.clips()["subtitles"].iloc[0] == words


@pytest.mark.parametrize("seed", range(2))
def test_any_file_may_be_deleted_or_cut_short(project, tmp_path, seed):
    """Each kind of file is hit in turn, in a random order, and the damage of earlier rounds is never cleared away."""
    project.settings = {
        "packs": {"cpu_videos": 1, "gpu_videos": 2},
        "measures": ["subtitles"],
        "export": {"formats": ["folder", "webdataset", "data-juicer"]},
    }
    project.run(pages=True)
    calm = Project(tmp_path / "calm", project.server)
    shutil.copytree(project.out, calm.out)
    chance = random.Random(seed)

    def files_by_kind():
        kinds = {}
        for path in sorted([*project.out.glob("work/**/*"), *project.out.glob("export/**/*")]):
            if path.is_file():
                kinds.setdefault((path.relative_to(project.out).parts[:2], path.suffix), []).append(path)
        return kinds

    kinds = sorted(files_by_kind())
    for kind in chance.sample(kinds, len(kinds)):
        path = chance.choice(files_by_kind().get(kind) or [project.out / "work/latest.json"])
        if is_deleted := (kinds.index(kind) + seed) % 2:
            path.unlink()
        else:
            with path.open("r+b") as file:
                file.truncate(chance.randrange(path.stat().st_size or 1))
        # Every other round has a reason to read everything again.
        project.run(*chance.choice([[], ["--forcerun", "dedup"]]))
        assert project.exported(with_card=True) == calm.exported(with_card=True), (path, is_deleted)
        assert_same_results(project.out, calm.out)
