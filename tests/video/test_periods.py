"""Given spans: less is decoded, and nothing else changes."""

import pytest

from reelsift.video import scan
from reelsift.video.decode import Decoder
from tests.support.media import ffmpeg, scanned

SPANS = "13.04-15.48 27.48-29.68"  # Two shots of the looped video.
ENCODINGS = {
    "h264.mp4": "-preset veryfast -g 25",
    "open.mkv": "-preset veryfast -x264-params keyint=25:open-gop=1",
    "hevc.mp4": "-c:v libx265 -preset ultrafast -x265-params keyint=25:log-level=none",
    "mpeg2.ts": "-c:v mpeg2video -bf 2 -g 15 -q:v 4",
    "vp9.webm": "-c:v libvpx-vp9 -deadline realtime -cpu-used 8 -g 25",
}


@pytest.mark.parametrize("name", ENCODINGS)
def test_only_the_groups_near_a_span_are_decoded(tmp_path, demo, monkeypatch, name):
    path = ffmpeg(f"-vf scale=320:136,loop=3:250,setpts=N/25/TB {ENCODINGS[name]}", tmp_path / name, demo["bikes"])
    decoders = []
    monkeypatch.setattr(scan, "Decoder", lambda *given: decoders.append(Decoder(*given)) or decoders[-1])
    partial = scanned(path, spans=SPANS)
    assert partial.clip_spans == partial.shot_spans == [(326, 387), (687, 742)] and partial.video.frames == 1000
    assert len(decoders) == 1 and len(decoders[0].timeline.seen) < 400

    monkeypatch.setattr(scan, "can_leave_out", lambda _: False)
    assert repr(scanned(path, spans=SPANS).clips) == repr(partial.clips)  # As text, since NaN equals nothing.


def test_a_span_is_split_at_the_cuts_inside_it_unless_it_is_taken_whole(demo):
    assert scanned(demo["bikes"], spans="3-8").shot_spans == [(75, 76), (76, 137), (137, 187), (187, 200)]
    assert scanned(demo["bikes"], spans="3-8 4-4.5", clips={"whole": True}).clip_spans == [(75, 200), (100, 113)]
