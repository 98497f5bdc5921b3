"""Footage is known by its content, wherever it lies."""

import os
import shutil
import subprocess

import pandas as pd
import pytest

from tests.support.runs import call
from tests.support.small import Project, footage

pytestmark = pytest.mark.slow


def state_of(project):
    clips = project.clips().sort_index()[["verdict", "reason", "caption", "human_verdict"]]
    files = {name: digest for name, digest in project.exported().items() if "/folder/" in name}
    return clips.fillna("").to_dict(), project.manifest()["split"].to_dict(), files


def with_decisions(project):
    project.run()
    first, *_, last = project.clips().index
    project.decide(first, False)
    project.decide(last, caption="A person's words.")
    project.run(pages=True)
    assert first not in project.manifest().index and project.manifest().at[last, "caption"] == "A person's words."
    assert set(project.manifest()["split"]) == {"train", "validation"}


def test_moving_renaming_touching_and_copying_change_nothing_and_cost_nothing(project, tmp_path):
    with_decisions(project)
    before, work = state_of(project), project.costly_work()

    project.folder = project.folder.rename(tmp_path / "moved")
    (project.videos / "sub").mkdir()
    (project.videos / "a.mp4").rename(project.videos / "sub/another name.mp4")
    project.command()
    assert (state_of(project), project.costly_work()) == (before, work)
    assert all(map(os.path.exists, project.clips()["source"]))

    subprocess.run(["cp", "-r", project.folder, tmp_path / "copied"], check=True)
    project.folder = tmp_path / "copied"
    # In the worst order: each stage's files are newer than those of the stage after it.
    for age, stage in enumerate(["download", "ffprobe", "split", "score", "review", "dedup", "assign", "caption"]):
        for path in (project.out / "work" / stage).rglob("*"):
            os.utime(path, (path.stat().st_mtime - age,) * 2)
    shutil.rmtree(project.out / ".snakemake")
    assert "rule split" not in project.command("--", "--dry-run")
    project.command()
    assert (state_of(project), project.costly_work()) == (before, work)


def test_the_same_files_get_the_same_ids_and_splits_elsewhere_and_decisions_go_along(project, tmp_path):
    with_decisions(project)
    other = Project(tmp_path / "elsewhere", project.server)
    shutil.copytree(project.videos, other.videos, copy_function=shutil.copy)
    other.command(decisions=[str(project.out / "resolved_decisions.jsonl")])
    assert state_of(other) == state_of(project)


def test_other_footage_under_the_same_name_inherits_nothing(project):
    project.run()
    accepted = project.clips().index[0]
    project.decide(accepted, True, caption="Of the old footage.", video_frames=40)
    project.run()
    footage(project.videos / "a.mp4", seed=99)
    assert "decisions that match no clip: 1 " in project.command()
    clips = project.clips()
    assert len(clips) == 6 and clips["human_verdict"].isna().all() and not clips["caption_is_edited"].any()
    [row] = pd.read_csv(project.out / "unmatched_decisions.csv").itertuples()
    assert (row.clip_id, row.decision, row.new_caption) == (accepted, "accept", "Of the old footage.")

    assert len(list(project.out.glob("work/clips/*/*/*.mp4"))) == 8
    call("reelsift", "clean", project.out, cwd=project.folder)
    assert len(list(project.out.glob("work/clips/*/*/*.mp4"))) == 6
    footage(project.videos / "a.mp4", seed=1)
    project.run()
    assert project.clips().at[accepted, "caption"] == "Of the old footage."


def test_a_rejection_holds_for_every_copy_of_the_footage(project):
    shutil.copy(project.videos / "a.mp4", project.videos / "same.mp4")
    subprocess.run(
        ["ffmpeg", "-v", "error", "-i", "a.mp4", "-s", "96x72", "smaller.mp4"], cwd=project.videos, check=True
    )
    project.run()
    originals = project.clips()["duplicate_of"].dropna()
    rejected = originals.iloc[0]
    copies = originals.index[originals == rejected]
    assert len(copies) == 2
    project.decide(rejected, False)
    project.command()
    assert set(project.clips().loc[[rejected, *copies], "verdict"]) == {"rejected"}
    assert len(project.manifest()) == 5
