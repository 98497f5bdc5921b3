"""Several people's work on one folder, through the real commands."""

import shutil
from contextlib import contextmanager

import httpx
import pytest

from tests.support.media import ffmpeg
from tests.support.runs import call, config_file, read, start

pytestmark = pytest.mark.slow
SETTINGS = {
    "split": {"detector": "fixed"},
    "clips": {"min_seconds": 0.5, "target_seconds": 1, "max_seconds": 1.2},
    "measures": ["subtitles"],
    "score": {"min_score": 0},
    "dedup": {"enabled": False},
    "tables": {"encoding": "cp1252"},
}


@contextmanager
def review_page(out):
    """Yields a function that does what a key on the page does."""
    with start("reelsift", "review", out, "--port", 0, cwd=out) as server:
        try:
            base, token = server.stdout.readline().split()[1].split("?token=")

            def post(action, clip_id="", text=""):
                query = {"token": token, "clip": clip_id}
                httpx.post(base + action, params=query, content=text, trust_env=False).raise_for_status()

            yield post
        finally:
            server.kill()


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    """Four clips after a sheet and two pages have spoken, and the folder was copied with new times."""
    folder = tmp_path_factory.mktemp("people")
    video = ffmpeg("-f lavfi -i testsrc2=s=320x240:d=4", folder / "a.mp4")
    (folder / "a.srt").write_text("1\n00:00:00,000 --> 00:00:04,000\nDéjà vu\n", encoding="cp1252")

    def run(out):
        call("reelsift", "run", "--config", config_file(folder / "c.yaml", [video], out, **SETTINGS), cwd=folder)
        return read(out)

    out = folder / "out"
    overruled, captioned, undone, typed = run(out)["clip_id"]
    with review_page(out) as ann, review_page(out) as bob:
        (out / "decisions").mkdir(exist_ok=True)
        sheet = f"clip_id,decision,new_caption\n{overruled},accept,\n{typed},accept,Un café\n"
        (out / "decisions/sheet.csv").write_text(sheet, encoding="cp1252")
        ann("reject", overruled)
        ann("reject", captioned)
        bob("caption", captioned, "Bob's words")
        bob("accept", undone)
        ann("reject", undone)
        bob("undo")
    copy = shutil.copytree(out, folder / "copy", copy_function=shutil.copy)
    (copy / "decisions/sheet.csv").touch()
    return run(copy).set_axis(["overruled", "captioned", "undone", "typed"])


def test_the_order_of_decisions_survives_a_copy(clips):
    assert clips.at["overruled", "verdict"] == "rejected"


def test_a_caption_or_an_undo_leaves_the_rejection_of_someone_else(clips):
    assert list(clips.loc["captioned", ["verdict", "caption"]]) == ["rejected", "Bob's words"]
    assert clips.at["undone", "verdict"] == "rejected"


def test_the_encoding_covers_sheets_and_subtitles(clips):
    assert list(clips.loc["typed", ["human_verdict", "caption", "subtitles"]]) == ["selected", "Un café", "Déjà vu"]
