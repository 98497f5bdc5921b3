"""The decoder that is made for the card, with the card left out, so that it decodes on the CPU or not at all."""

from types import SimpleNamespace

import av
import numpy as np
import pytest
from av.codec.hwaccel import HWAccel

from reelsift.records import Video
from reelsift.video import nvdec, scan
from reelsift.video.container import open_video
from reelsift.video.decode import DecodeMode, Decoder
from reelsift.video.probe import probe
from tests.support.media import ffmpeg, scanned

CARD = HWAccel("cuda")


@pytest.fixture(autouse=True)
def card_that_takes_nothing(monkeypatch):
    without_card = SimpleNamespace(create=lambda codec, mode, hwaccel: av.CodecContext.create(codec, mode))
    monkeypatch.setattr(nvdec, "av", SimpleNamespace(Codec=av.Codec, CodecContext=without_card))
    monkeypatch.setattr(scan, "nvdec", lambda: CARD)


def probed(path):
    return probe(Video("video", str(path), 0, 0), 60)


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ("-c:v libx264 -preset veryfast -colorspace bt709 -color_range pc", "h264.mp4"),
        ("-c:v mpeg2video -bf 2", "mpeg2.ts"),
        ("-c:v mpeg4 -colorspace bt709", "mpeg4.mkv"),
        ("-c:v ffv1", "no_card_takes_this.mkv"),
    ],
)
def test_it_gives_the_frames_of_the_streams_own_decoder(tmp_path, demo, options, name):
    ffmpeg(f"-t 1 {options}", tmp_path / name, demo["carphone_pristine"])
    video = probed(tmp_path / name)
    own, other = (list(Decoder(video, DecodeMode(hardware=card)).frames()) for card in (None, CARD))
    assert len(own) == 30
    for (ours, our_time), (theirs, their_time) in zip(own, other, strict=True):
        assert (our_time, ours.colorspace, ours.color_range) == (their_time, theirs.colorspace, theirs.color_range)
        assert np.array_equal(ours.to_ndarray(), theirs.to_ndarray())


def test_av1_is_offered_to_the_card_and_left_to_the_cpu_if_that_refuses(tmp_path, demo):
    with av.open(demo["carphone_pristine"]) as source, av.open(path := tmp_path / "av1.mp4", "w") as copy:
        stream = copy.add_stream("libsvtav1", 30, {"preset": "12"}, width=176, height=144)
        for frame in source.decode(video=0):
            copy.mux(stream.encode(av.VideoFrame.from_ndarray(frame.to_ndarray(), "yuv420p")))
        copy.mux(stream.encode())
    with open_video(probed(path)) as (_, stream):
        assert nvdec.decoder_of(stream, None).name == "libdav1d"
        assert nvdec.decoder_of(stream, CARD).name == "av1"
    assert scanned(path, split={"decoder": "nvdec"}).shot_spans == scanned(path).shot_spans == [(0, 120)]
