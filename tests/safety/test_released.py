"""A folder that release 0.1.0 wrote opens whole. Unpacked here, it has also been moved and has new times."""

import shutil
import tarfile
from pathlib import Path

import pandas as pd
import pytest
import yaml

from reelsift.review_ui.session import ReviewSession
from reelsift.workflow.latest import latest_results
from tests.support.runs import call, read
from tests.support.small import Project, footage

pytestmark = pytest.mark.slow

ARCHIVE = Path(__file__).parents[1] / "released/format_1.tar.gz"


@pytest.fixture
def released(tmp_path, chat_server):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(tmp_path / "unpacked", filter="data")
    shutil.copytree(tmp_path / "unpacked/project", folder := tmp_path / "project", copy_function=shutil.copy)
    config = yaml.safe_load((folder / "config.yaml").read_text())
    config["review"]["url"] = chat_server.settings()["url"]
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    chat_server.script = chat_server.fill_in
    return Project(folder, chat_server)


def run(project):
    return call("reelsift", "run", "--config", "config.yaml", cwd=project.folder)


def test_it_can_be_looked_at_before_any_new_run(released):
    assert call("reelsift", "status", "results", cwd=released.folder).startswith("finished")
    session = ReviewSession(latest_results(released.out))
    assert all(len(session.stored.stills(clip_id)) == 6 for clip_id in session.ids) and len(session.ids) == 8
    assert session.describe(released.clips()["human_verdict"].eq("rejected").idxmax(), blind=False)["accepted"] is False


def test_it_keeps_its_ids_decisions_splits_answers_and_files_and_can_be_extended(released):
    clips, manifest, files = released.clips(), released.manifest(), released.exported()
    assert set(clips["human_verdict"].dropna()) == {"selected", "rejected"} and clips["caption_is_edited"].sum() == 1
    assert set(manifest["split"]) == {"train", "validation"}

    run(released)
    assert not released.server.questions
    pd.testing.assert_frame_equal(released.clips().drop(columns="source"), clips.drop(columns="source"))
    pd.testing.assert_frame_equal(released.manifest(), manifest)
    assert {name: digest for name, digest in files.items() if "/folder/" in name}.items() <= released.exported().items()

    (released.videos / "fractal.mp4").rename(released.videos / "renamed.mp4")
    shutil.rmtree(released.out / "work/catalog")
    run(released)
    assert released.manifest()["split"].to_dict() == manifest["split"].to_dict()
    footage(released.videos / "new.mp4", seed=1)
    run(released)
    assert len(read(released.out)) == 10 and len(released.server.questions) == 4
    pd.testing.assert_series_equal(released.clips().loc[clips.index, "human_verdict"], clips["human_verdict"])
