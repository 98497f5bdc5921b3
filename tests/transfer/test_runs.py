"""Remote sources through all the stages."""

import os
import shutil
import socket
import subprocess
import threading
import time

import fsspec
import pandas as pd
import pytest

from reelsift.config.sources import Download
from reelsift.errors import BadVideo, ReelsiftError
from reelsift.records import Video
from reelsift.sources.transfer import room
from reelsift.storage.layout import Layout
from reelsift.video.probe import probe
from tests.support.media import ffmpeg
from tests.support.runs import REPOSITORY, call, config_file, curate, read, summary, unavailable
from tests.support.web_server import Reply

ONCE = {"attempts": 1}


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def bikes(demo):
    return demo["bikes"].read_bytes()


def downloaded(out):
    return [path for path in out.glob("work/downloads/**/*") if path.is_file()]


def test_a_url_gives_the_clips_of_its_file(web, demo, bikes, out, tmp_path):
    curate([web.serve("/bikes.mp4", bikes)], out)
    curate([demo["bikes"]], tmp_path / "local")
    same = ["start_frame", "end_frame", "dhash", "rule_score", "verdict"]
    assert read(out)[same].equals(read(tmp_path / "local")[same]) and not downloaded(out)
    assert curate([f"{web.url}/bikes.mp4"], out) == [] and len(web.requests) == 1


def test_a_404_stays_failed_and_a_503_is_tried_by_the_next_run(web, bikes, out):
    urls = [f"{web.url}/gone.mp4", web.serve("/later.mp4", Reply(status=503), bikes), web.serve("/ok.mp4", bikes)]
    curate(urls, out, download=ONCE)
    assert pd.read_csv(out / "failed_videos.csv")["retry"].tolist() == [False, True]
    curate(urls, out, download=ONCE)
    assert read(out, "videos")["status"].tolist() == ["failed", "ok", "ok"]
    assert sorted(request.path for request in web.requests) == ["/gone.mp4", "/later.mp4", "/later.mp4", "/ok.mp4"]


def test_a_file_that_was_too_large_is_fetched_once_the_limit_allows_it(web, bikes, out):
    url = web.serve("/a.mp4", bikes)
    curate([url], out, download={"max_file_gb": 1e-4})
    assert curate([url], out, download={"max_file_gb": 2e-4}) == []
    curate([url], out)
    assert read(out, "videos")["status"].tolist() == ["ok"]


def test_split_settings_share_a_download_and_a_later_one_fetches_again(web, bikes, out):
    url, short = web.serve("/a.mp4", bikes), {"short": {"clips": {"min_seconds": 1}}}
    curate([url], out, experiments=short)
    assert len(web.requests) == 1 and not downloaded(out)
    ran = curate([url], out, experiments=short | {"small": {"split": {"frame_size": 256}}})
    assert [job.stage for job in ran].count("split") == 1 and len(web.requests) == 2 and not downloaded(out)


def test_kept_sources_are_used_again(web, bikes, out):
    url = web.serve("/a.mp4", bikes)
    curate([url], out, download={"keep": True})
    curate([url], out, split={"frame_size": 256})
    assert [path.read_bytes() for path in (out / "sources").iterdir()] == [bikes] and len(web.requests) == 1


def test_a_renewed_signature_is_the_same_video(web, bikes, out):
    web.serve(
        "/a.mp4", lambda request: Reply(bikes) if request.query["X-Amz-Signature"] == "new" else Reply(status=403)
    )
    for signature, status in ("old", "failed"), ("new", "ok"), ("newer", "ok"):
        curate([f"{web.url}/a.mp4?part=1&X-Amz-Signature={signature}"], out)
        assert read(out, "videos")[["source", "status"]].values.tolist() == [[f"{web.url}/a.mp4?part=1", status]]
    assert len(web.requests) == 2


@pytest.mark.parametrize(
    "text", ["#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\n{}\n#EXT-X-ENDLIST\n", "ffconcat version 1.0\nfile {}\n"]
)
def test_a_downloaded_playlist_opens_nothing(tmp_path, text):
    # Opening a pipe that has no writer would block until the timeout.
    os.mkfifo(tmp_path / "private.ts")
    (playlist := tmp_path / "list.m3u8").write_text(text.format("private.ts"))
    with pytest.raises(BadVideo, match="not a video: it is in no video container"):
        probe(Video("v", "http://host/list", 0, 0, copy=str(playlist)), timeout_s=20)


def test_a_download_gives_up_when_no_job_will_free_the_budget(out, monkeypatch):
    monkeypatch.setattr(room, "GIVE_UP_S", 0.1)
    layout = Layout(out)
    for pack in "earlier", "own":
        (layout.downloads / pack).mkdir(parents=True)
    (layout.downloads / "earlier/a.mp4").write_bytes(bytes(1000))
    with pytest.raises(ReelsiftError, match="no job is running that would free them"):
        room.Room(layout, layout.downloads / "own", Download(budget_gb=1.5e-6)).claim("b.mp4", 1000)


def test_a_video_page_goes_to_yt_dlp_when_asked(web, bikes, out):
    web.serve("/media/film.mp4", Reply(bikes, headers={"Content-Type": "video/mp4"}))
    page = b'<!doctype html><title>../A film</title><video src="/media/film.mp4"></video>'
    url = web.serve("/watch", Reply(page, headers={"Content-Type": "text/html"}))
    curate([url], out)
    assert "download.pages" in read(out, "videos")["reason"][0]
    curate([url], out, download={"pages": "any"})
    assert read(out, "videos")["frames"].tolist() == [250] and not downloaded(out)


def test_a_playlist_on_a_page_is_fetched_without_ffmpeg_and_reads_no_local_file(web, demo, out, tmp_path):
    local = ffmpeg("-c copy", tmp_path / "local.ts", demo["bikes"])
    web.serve("/piece.ts", local.read_bytes())
    listing = "#EXTM3U\n#EXT-X-TARGETDURATION:10\n#EXTINF:10,\n{}\n#EXT-X-ENDLIST\n"
    kind = {"Content-Type": "application/vnd.apple.mpegurl"}
    urls = [
        web.serve(f"/{name}.m3u8", Reply(listing.format(piece).encode(), headers=kind))
        for name, piece in (("a", "/piece.ts"), ("b", local.as_uri()))
    ]
    curate(urls, out, download={"pages": "any", **ONCE})
    assert read(out, "videos")["status"].tolist() == ["ok", "failed"]


@pytest.mark.slow
def test_the_budget_and_the_limit_per_host_hold_across_a_run(web, bikes, out, tmp_path):
    urls = [web.serve(f"/{n}.mp4", Reply(bikes, pause_s=0.1)) for n in range(5)]
    settings = {"download": {"budget_gb": 2.5e-9 * len(bikes), "per_host": 1}, "dedup": {"enabled": False}}
    sizes, is_over = [0], threading.Event()

    def watch():
        while not is_over.wait(0.02):
            sizes.append(room.size_of(out / "work/downloads"))

    threading.Thread(target=watch, daemon=True).start()
    call(
        "reelsift",
        "run",
        "--config",
        config_file(tmp_path / "c.yaml", urls, out, **settings),
        "--cores",
        1,
        cwd=tmp_path,
    )
    is_over.set()
    assert summary(out)["counts"]["videos_ok"] == 5 and web.busiest == 1
    assert len(bikes) <= max(sizes) <= 2.5 * len(bikes) and not downloaded(out)


@pytest.mark.slow
def test_secrets_are_in_no_file_that_others_can_read(web, bikes, out, tmp_path):
    secured = web.url.replace("//", "//ann:s3cret-word@")
    web.serve("/a.mp4", lambda request: Reply(bikes) if "Authorization" in request.headers else Reply(status=401))
    web.serve("/b.mp4", Reply(status=503))
    (tmp_path / "list.csv").write_text(
        f"url,poster\n{secured}/a.mp4?token=s3cret-token,{web.url}/p.jpg?Signature=s3cret\n"
    )
    options = "--set", "review.backend=none", "--set", "embed.enabled=false", "--set", "download.attempts=1"
    said = call("reelsift", "run", "list.csv", f"{web.url}/b.mp4?sv=1&sig=s3cret", "--out", out, *options, cwd=tmp_path)
    assert "s3cret" not in said and web.asked("/a.mp4")[0].query == {"token": "s3cret-token"}
    assert read(out, "videos")["status"].tolist() == ["ok", "failed"]
    for path in (path for path in out.rglob("*") if path.is_file()):
        text = pd.read_parquet(path).to_csv().encode() if path.suffix == ".parquet" else path.read_bytes()
        assert b"s3cret" not in text or path.stat().st_mode & 0o077 == 0, path


@pytest.fixture
def s3(tmp_path, monkeypatch):
    """The folder of a bucket on a real S3 server."""
    rclone = shutil.which("rclone", path=f"{REPOSITORY}/.env/rclone/bin:{os.environ['PATH']}")
    if not rclone:
        unavailable("rclone is not installed")
    with socket.socket() as spare:
        spare.bind(("127.0.0.1", 0))
        port = spare.getsockname()[1]
    (bucket := tmp_path / "store/films").mkdir(parents=True)
    variables = {"ACCESS_KEY_ID": "ann", "SECRET_ACCESS_KEY": "s3cret", "ENDPOINT_URL": f"http://127.0.0.1:{port}"}
    for name, value in (variables | {"EC2_METADATA_DISABLED": "true"}).items():
        monkeypatch.setenv(f"AWS_{name}", value)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    command = [rclone, "serve", "s3", bucket.parent, "--addr", f"127.0.0.1:{port}", "--auth-key", "ann,s3cret"]
    with subprocess.Popen([*command, "--config", "", "--dir-cache-time", "0"]) as server:
        try:
            while server.poll() is None and socket.socket().connect_ex(("127.0.0.1", port)):
                time.sleep(0.1)
            yield bucket
        finally:
            server.kill()
            fsspec.get_filesystem_class("s3").clear_instance_cache()


@pytest.mark.slow
def test_a_bucket(s3, videos, out, tmp_path, monkeypatch):
    shutil.copytree(videos, s3 / "raw 1")
    (s3 / "raw 1/notes.txt").write_text("not a video")
    (tmp_path / "more.txt").write_text("s3://films/absent.mp4\n")
    curate(["s3://films/raw 1/", tmp_path / "more.txt"], out)
    assert summary(out)["counts"].items() >= {"videos_ok": 3, "selected": 5, "files_passed_over": 1}.items()
    assert read(out, "videos")["reason"][0].startswith("not found") and not downloaded(out)

    curate(["s3://films/*/bi*.mp4"], out)
    assert read(out, "videos")["source"].tolist() == [f"s3://films/raw 1/{n}.mp4" for n in ("bigbuckbunny", "bikes")]
    fsspec.get_filesystem_class("s3").clear_instance_cache()
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    with pytest.raises(ReelsiftError, match="cannot list s3://films"):
        curate(["s3://films/raw 1"], out)
