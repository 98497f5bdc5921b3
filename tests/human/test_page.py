"""`reelsift review`, in a real browser."""

import re
import shutil
import subprocess
from contextlib import contextmanager

import httpx
import numpy as np
import psutil
import pytest
from playwright.sync_api import expect

from reelsift.records import Video
from reelsift.review_ui.preview import preview
from reelsift.review_ui.session import ReviewSession
from reelsift.selection.decisions.collect import collect
from reelsift.storage.layout import Layout
from reelsift.video.probe import probe
from reelsift.workflow.latest import latest_results
from tests.reports.made import MARKUP
from tests.support.media import ffmpeg
from tests.support.runs import curate, read, start

pytestmark = pytest.mark.slow
expect.set_options(timeout=60_000)


@contextmanager
def serving(out, *options):
    with start("reelsift", "review", out, *options, cwd=out) as server:
        try:
            said = server.stdout.readline() + server.stdout.readline()
            assert re.search(r":(\d+)/.*ssh -N -L \1:127.0.0.1:\1 \w+@", said, re.DOTALL), said
            yield server, said.split()[1]
        finally:
            server.kill()


def settled(page):
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")
    return page.get_attribute("#workspace", "data-clip")


def press(page, *keys):
    for key in keys:
        settled(page)
        page.keyboard.press(key)
    return settled(page)


def on_disk(run):
    return {decision.clip_id: (decision.accepted, decision.caption) for decision in collect(Layout(run.out))}


def test_decisions_survive_the_server_being_killed(run, page):
    unsure = sorted(run.having("review"))
    run.add_texts(MARKUP)
    with serving(run.out) as (server, address):
        page.goto(address)
        assert settled(page) == unsure[0]
        assert page.inner_text("#name") == page.input_value("#caption") == MARKUP
        assert page.locator("#injected").count() == 0
        page.wait_for_function("() => video.currentTime > 0 && video.videoWidth > 0")
        assert press(page, "a", "s", "a", "u") == unsure[2]
        press(page, "e", "Control+a")
        page.keyboard.type("=a <b>rare</b> café")
        assert press(page, "Enter", "r") == unsure[3]
        server.kill()
        server.wait()
        assert press(page, "a") == unsure[3] and page.is_visible("#fault")
    assert on_disk(run) == {unsure[0]: (True, None), unsure[2]: (False, "=a <b>rare</b> café")}

    with serving(run.out) as (_, address):
        page.goto(address)
        assert settled(page) == unsure[1]
    run.again()
    assert list(run.clips().loc[[unsure[0], unsure[2]], "verdict"]) == ["selected", "rejected"]


def test_only_loopback_and_only_with_the_token(run, page):
    clip = run.having("review")[0]
    with serving(run.out) as (server, address):
        assert {link.laddr.ip for link in psutil.Process(server.pid).net_connections()} == {"127.0.0.1"}
        base, token = address.split("?token=")
        assert page.goto(base).status == 403
        with httpx.Client(base_url=base, trust_env=False) as client:
            for wrong in "", token[:-1], "é":
                for method, path in ("GET", "queue"), ("GET", "still/0"), ("GET", "video"), ("POST", "accept"):
                    assert client.request(method, path, params={"clip": clip, "token": wrong}).status_code == 403
            assert client.post("accept", params={"clip": "no such clip", "token": token}).status_code == 404
            assert not on_disk(run)
            assert client.post("accept", params={"clip": clip, "token": token}).status_code == 200


def test_the_test_set_is_blind_and_search_finds_clips(run, page):
    run.add_texts("a caption")
    with serving(run.out, "--sample") as (_, address):
        with page.expect_response("**/clip?*") as reply:
            page.goto(address)
        assert not {"verdict", "reason", "review_score", "caption"} & set(reply.value.json())
        first = settled(page)
        assert page.inner_text("#progress") == f"1 of {len(run.clips())}" and "machine:" not in page.inner_text("main")
        second = press(page, "a")
        assert press(page, "1", "2") == second != first
        assert collect(Layout(run.out))[0].stratum == run.clips().at[first, "verdict"]

        press(page, "/")
        page.keyboard.type("AGAIN.mp4 caption")
        found = press(page, "Enter")
        assert found.startswith("again-")
        assert page.inner_text("#progress") == f"1 of {run.clips().index.str.startswith('again-').sum()}"
        twins = {press(page, "f"), press(page, "s")}
        assert found in twins and len({clip_id[-14:] for clip_id in twins}) == 1 < len(twins)


def test_frames_stand_in_for_a_source_that_is_gone(tmp_path, demo, page):
    source = shutil.copy(demo["bikes"], tmp_path / "v.mp4")
    curate([source], tmp_path / "out")
    source.unlink()
    with serving(tmp_path / "out", "--sample") as (_, address):
        page.goto(address)
        page.wait_for_function("() => video.error && poster.naturalWidth > 0 && poster.src.includes('still/2')")
        assert page.is_hidden("#video")


@pytest.mark.parametrize("name", ["late.ts", "plain.mkv"])
def test_a_preview_shows_just_its_clip(tmp_path, name):
    colours = ";".join(f"color={colour}:s=64x48:r=25:d=1[{colour}]" for colour in ("red", "lime", "blue"))
    graph = f"{colours};[red][lime][blue]concat=n=3" + (",setpts=PTS+0.6/TB" if name == "late.ts" else "")
    path = ffmpeg(f"-f lavfi -i sine=d=4 -filter_complex '{graph}' -fps_mode vfr -c:v mpeg2video", tmp_path / name)
    webm = preview(probe(Video("v", str(path), 0, 0), 60), 1, 2)
    decode = ["ffmpeg", "-v", "error", "-i", "-", "-fps_mode", "vfr", "-s", "1x1", "-pix_fmt", "rgb24", "-f", "rawvideo", "-"]  # fmt: skip
    pixels = np.frombuffer(subprocess.run(decode, input=webm, capture_output=True).stdout, np.uint8).reshape(-1, 3)
    assert list(pixels.argmax(axis=1)) == [1] * 25


def test_with_the_real_embedding_model(tmp_path, videos, page, run):
    config = {"embed": {"enabled": True}, "score": {"bounds": {"width": {"min": 200}}}}
    run.out = tmp_path / "embedded"
    curate([videos], run.out, **config)
    run.decide(small := run.having("rejected")[0], True)
    assert "embed" in {job.stage for job in curate([videos], run.out, **config)}
    search = ReviewSession(latest_results(run.out)).search
    assert search.by_meaning("a cartoon rabbit")[0].startswith("bigbuckbunny")
    assert search.by_meaning("a man talking in a car")[0] == small
    bikes = [clip_id for clip_id in read(run.out)["clip_id"] if clip_id.startswith("bikes")]
    assert set(search.similar_to(bikes[0])[: len(bikes)]) == set(bikes)

    curate([videos], run.out, pages=True, **config)
    page.goto((run.out / "reports/select.html").as_uri())
    assert page.get_attribute(".map path", "d").count("M") == len(run.having("selected"))
    assert re.search(r"model: timm/ViT-B-16-SigLIP2@[0-9a-f]{40}\n", (run.out / "resolved_config.yaml").read_text())
