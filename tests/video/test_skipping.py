"""Leaving frames undecoded must not move a frame number or a cut."""

import av
import pytest

from reelsift.records import Video
from reelsift.video import skipping
from reelsift.video.decode import DecodeMode, Decoder
from reelsift.video.probe import probe
from tests.support.media import ffmpeg, scanned

SHOTS = [(0, 30), (30, 76), (76, 137), (137, 187), (187, 242), (242, 250)]
BLIND_X264 = "-c:v libx264 -preset veryfast -x264-params scenecut=0:b-adapt=0:bframes=3:keyint=60"
ENCODINGS = {
    "h264.mp4": BLIND_X264, "h264.mkv": BLIND_X264, "h264.ts": BLIND_X264, "open-gop.mp4": f"{BLIND_X264}:open-gop=1",
    "hevc.mp4": "-c:v libx265 -preset ultrafast -x265-params scenecut=0:keyint=60:log-level=none",
    "mpeg2.ts": "-c:v mpeg2video -q:v 4 -bf 2 -sc_threshold 1000000000",
}  # fmt: skip


@pytest.fixture(params=ENCODINGS)
def encoded(request, tmp_path, demo):
    return ffmpeg(ENCODINGS[request.param], tmp_path / request.param, demo["bikes"])


def test_frames_are_skipped_yet_all_are_counted(encoded):
    decoder = Decoder(probe(Video("v", str(encoded), 0, 0), 60), DecodeMode(skip=True))
    decoded = sum(1 for _ in decoder.frames())
    with av.open(encoded) as container:
        assert list(decoder.timeline.pts) == [frame.pts for frame in container.decode(video=0)]
    assert decoded < 0.75 * 250


def test_cuts_land_on_their_frame_even_where_packet_sizes_give_no_hint(encoded, monkeypatch):
    assert scanned(encoded).shot_spans == SHOTS
    monkeypatch.setattr(skipping, "SURPRISE", 1e9)
    assert scanned(encoded).shot_spans == SHOTS


def test_threads_change_nothing(encoded):
    alone, threaded = scanned(encoded), scanned(encoded, threads=2)
    assert [clip.frames_key for clip in alone.clips] == [clip.frames_key for clip in threaded.clips]


def test_nvdec_leaves_the_work_to_the_cpu_where_there_is_no_card(demo):
    assert scanned(demo["bikes"], split={"decoder": "nvdec"}).shot_spans == SHOTS
