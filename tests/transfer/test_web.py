import hashlib
import os
import time
from email.utils import formatdate
from pathlib import Path

import pytest
import tenacity

from reelsift.config.sources import Download
from reelsift.records import Video
from reelsift.sources.ids import address_id
from reelsift.sources.transfer.downloader import GIVE_UP_AFTER, Downloader
from reelsift.sources.transfer.room import Room
from reelsift.storage.layout import Layout
from tests.support.web_server import Reply, WebServer

FILE = b"\0\0\0\x18ftyp" + os.urandom(300_000)
MD5 = f"md5:{hashlib.md5(FILE).hexdigest()}"


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(tenacity.nap, "time", type("Clock", (), {"sleep": staticmethod(taken.append)}))
    return taken


@pytest.fixture
def fetch(tmp_path, pauses):
    def fetch(*urls, size=0, checksum="", **settings):
        layout, settings = Layout(tmp_path), Download(**settings)
        (folder := layout.downloads / "1").mkdir(parents=True, exist_ok=True)
        videos = [Video(address_id(url), url, size, 0, checksum=checksum) for url in urls]
        fetched = Downloader(settings, folder, layout.sources, Room(layout, folder, settings), {}).fetch(videos)
        assert {str(path) for path in folder.iterdir()} == {video.copy for video in fetched if video.copy}
        return fetched[0] if len(urls) == 1 else fetched

    return fetch


def content(video):
    assert video.status == "ok", video.reason
    return Path(video.copy).read_bytes()


def ranges(web):
    return [request.headers.get("Range") for request in web.requests]


def test_a_connection_that_keeps_breaking_resumes_without_using_up_its_attempts(web, fetch):
    video = fetch(web.serve("/a.mp4", Reply(FILE, cut_after=100_000)), attempts=1)
    assert content(video) == FILE and video.checksum == f"sha256:{hashlib.sha256(FILE).hexdigest()}"
    assert ranges(web) == [None, "bytes=100000-", "bytes=200000-", "bytes=300000-"]
    assert web.requests[0].headers["User-Agent"].startswith("reelsift/")


@pytest.mark.parametrize(
    "second",
    [
        Reply(FILE, ranges=False),
        Reply(FILE[5:], 206, {"Content-Range": f"bytes 5-{len(FILE) - 1}/{len(FILE)}"}),
        Reply(status=416),
    ],
    ids=["ignored", "another piece", "refused"],
)
def test_a_range_that_is_not_served_starts_the_file_again(web, fetch, second):
    assert content(fetch(web.serve("/a.mp4", Reply(FILE, cut_after=1000), second, FILE))) == FILE


def test_halves_of_two_versions_are_never_joined(web, fetch):
    new = b"\0" + os.urandom(len(FILE) - 1)
    assert content(fetch(web.serve("/a.mp4", Reply(FILE, cut_after=1000), new))) == new


def test_a_stall_is_given_up_and_resumed(web, fetch):
    url = web.serve("/a.mp4", Reply(FILE, cut_after=1000, pause_s=60), FILE)
    assert content(fetch(url, stall_seconds=2)) == FILE and ranges(web) == [None, "bytes=1000-"]


def test_wrong_bytes_are_fetched_again(web, fetch):
    spoilt = FILE[:-1] + bytes([FILE[-1] ^ 1])
    assert content(fetch(web.serve("/a.mp4", spoilt, FILE), checksum=MD5)) == FILE


@pytest.mark.parametrize(
    ("reply", "listed", "cause", "retry"),
    [
        (Reply(status=404), {}, "not found: HTTP 404", False),
        (Reply(b"<html>locked</html>", 403), {}, "refused: HTTP 403", False),
        (Reply(status=503), {}, "unreachable: HTTP 503", True),
        (Reply(b"\n<!DOCTYPE html><p>Sign in"), {}, "not a video: the server sent a page", False),
        (Reply({"error": "try later"}), {"size": 9}, "unreachable: the server sent a page or an error", True),
        (Reply(b"#EXTM3U\nfile:///etc/passwd\n"), {}, "not a video", False),
        (Reply(FILE[:-1] + b"xx"), {"checksum": MD5}, "not as listed: it has another checksum", True),
        (Reply(FILE[:500], has_length=False), {"size": len(FILE)}, "not as listed: it has 500 bytes", True),
        (Reply(b""), {}, "empty", False),
        (Reply(status=302, headers={"Location": "/a.mp4"}), {}, "unreachable: it redirects without end", False),
        (Reply(status=302, headers={"Location": "file:///etc/passwd"}), {}, "unsupported", False),
    ],
)
def test_failures_have_their_cause(web, fetch, reply, listed, cause, retry):
    video = fetch(web.serve("/a.mp4", reply), attempts=3, **listed)
    assert (video.status, video.retry) == ("failed", retry) and video.reason.startswith(cause)
    assert "redirects" in cause or len(web.requests) == (3 if retry else 1)


def test_a_redirect_is_followed_and_the_servers_name_for_the_file_is_not(web, fetch, tmp_path):
    stored = web.serve("/b", Reply(FILE, headers={"Content-Disposition": 'attachment; filename="../../x.sh"'}))
    web.serve("/../../a b.mp4", Reply(status=302, headers={"Location": stored}))
    video = fetch(f"{web.url}/..%2F..%2Fa%20b.mp4")
    assert content(video) == FILE and Path(video.copy).parent == tmp_path / "work/downloads/1"


def test_retry_after_is_obeyed_in_both_forms(web, fetch, pauses):
    later = [
        Reply(status=429, headers={"Retry-After": when}) for when in ("40", formatdate(time.time() + 100, usegmt=True))
    ]
    assert content(fetch(web.serve("/a.mp4", *later, FILE))) == FILE
    assert pauses[0] == 40 and 60 < pauses[1] <= 100


def test_a_file_over_the_limit_is_refused_however_its_size_comes_out(web, fetch):
    assert fetch(web.serve("/a.mp4", FILE), size=len(FILE), max_file_gb=1e-4).reason.startswith("too large")
    assert not web.requests
    for has_length in (True, False):
        assert fetch(web.serve("/b.mp4", Reply(FILE, has_length=has_length)), max_file_gb=1e-4).reason.startswith(
            "too large"
        )


def test_a_host_gets_no_more_than_its_limit(web, fetch):
    videos = fetch(*(web.serve(f"/{n}.mp4", Reply(FILE, pause_s=0.2)) for n in range(9)), per_host=3)
    assert web.busiest == 3 and all(content(video) == FILE for video in videos)


def test_a_host_that_is_down_is_soon_left_alone_and_holds_up_no_other(web, fetch):
    with WebServer() as other:
        down = [web.serve(f"/{n}.mp4", Reply(status=503)) for n in range(100)]
        *failed, good = fetch(*down, other.serve("/good.mp4", FILE), per_host=1)
    assert content(good) == FILE and all(video.retry for video in failed)
    assert len({request.path for request in web.requests}) == GIVE_UP_AFTER


def test_what_does_not_fit_the_budget_is_postponed(web, fetch):
    videos = fetch(*(web.serve(f"/{n}.mp4", FILE) for n in range(3)), budget_gb=0.0007, per_host=1)
    assert [(video.status, video.retry) for video in videos] == [("ok", False), ("ok", False), ("failed", True)]
