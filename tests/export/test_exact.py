import csv

import av
import numpy as np
import pytest

from reelsift.config.export import Cutting
from reelsift.errors import BadVideo
from reelsift.export.cutting import cutter
from reelsift.export.cutting.index import index_from_packets
from reelsift.export.records import Order
from tests.export.numbered import BEEP_EVERY, beep_times, cut, number_of, numbered, numbers, pictures, played, times
from tests.support.media import ffmpeg

SPANS = [(0, 23), (23, 61), (50, 70), (97, 131)]
VARYING = {"filters": "select='gte(n,90)+not(mod(n,4))'", "options": "-fps_mode vfr", "rate": "30", "frames": 260}
OPEN_GROUPS = "-x264-params open-gop=1:keyint=24:scenecut=0:b-adapt=0"


def trimmed(folder):
    return ffmpeg(f"-ss 1.32 -i {numbered(folder / 'whole.mp4')} -c copy", folder / "v.mp4")


def joined(folder):
    parts = [numbered(folder / f"{first}.ts", "-c:v libx264 -g 30", frames=80, first=first) for first in (0, 80)]
    (path := folder / "v.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    return path


def tuned_in(folder):
    whole = numbered(folder / "whole.ts", "-c:v mpeg2video -bf 2 -g 15 -q:v 2").read_bytes()
    (path := folder / "v.ts").write_bytes(whole[len(whole) // 188 // 7 * 188 :])
    return path


KINDS = {
    "25": lambda f: numbered(f / "v.mp4", "-g 12"),
    "23.976": lambda f: numbered(f / "v.mp4", rate="24000/1001"),
    "23.976 in Matroska": lambda f: numbered(f / "v.mkv", "-g 30 -c:a aac", rate="24000/1001"),
    "variable rate": lambda f: numbered(f / "v.mp4", **VARYING),
    "one key frame": lambda f: numbered(f / "v.mp4", "-g 999 -sc_threshold 0"),
    "open groups": lambda f: numbered(f / "v.mp4", OPEN_GROUPS),
    "late start": lambda f: numbered(f / "v.mp4", "-vf trim=start_frame=13 -fps_mode passthrough"),
    "edit list": trimmed,
    "WebM": lambda f: numbered(f / "v.webm", "-c:v libvpx -g 25"),
    "transport stream": lambda f: numbered(f / "v.ts", "-c:v libx264 -g 30"),
    "clock reset": joined,
    "recording that starts anywhere": tuned_in,
    "program stream": lambda f: numbered(f / "v.mpg", "-c:v mpeg2video -bf 2 -q:v 2", filters="noise=alls=20:allf=t"),
    "AVI with B frames": lambda f: numbered(f / "v.avi", "-c:v libx264 -bf 3 -c:a pcm_s16le"),
    "AVI with MPEG-4": lambda f: numbered(f / "v.avi", "-c:v mpeg4 -q:v 2 -c:a pcm_s16le"),
}


def assert_in_step(file):
    due = [time for number, time in zip(numbers(file), times(file), strict=True) if number % BEEP_EVERY == 0]
    heard = [time for time in beep_times(file) if time > 0.005 or due[0] == 0]  # Not the tail of an earlier beep.
    assert heard[: len(due)] == pytest.approx(due, abs=0.012)


@pytest.mark.parametrize("kind", KINDS)
def test_a_file_has_exactly_its_clips_frames_with_the_sound_in_step(tmp_path, kind):
    path = KINDS[kind](tmp_path)
    video, seconds, shown = played(path)
    spans = [*SPANS, (72, 95), (video.frames - 25, video.frames)]
    for (start, end), (record, file) in zip(spans, cut(path, spans, tmp_path), strict=True):
        assert numbers(file) == [number_of(picture) for picture in shown[start:end]]
        assert (record.frames, record.start_frame, record.end_frame) == (end - start, start, end)
        assert times(file) == pytest.approx([time - seconds[start] for time in seconds[start:end]], abs=0.002)
        with av.open(str(file)) as container:
            lengths = [float(stream.duration * stream.time_base) for stream in container.streams]
        assert lengths == pytest.approx([seconds[end] - seconds[start]] * 2, abs=0.003)
        assert_in_step(file)


@pytest.mark.parametrize("kind", ["23.976 in Matroska", "open groups", "edit list", "transport stream", "WebM"])
def test_ordinary_files_are_decoded_only_around_their_clips(tmp_path, kind, monkeypatch):
    monkeypatch.setattr(cutter, "index_from_decode", None)
    assert [record.frames for record, _ in cut(KINDS[kind](tmp_path), SPANS, tmp_path)] == [23, 38, 20, 34]


def test_a_seek_that_lands_elsewhere_is_noticed(tmp_path, monkeypatch):
    def with_false_keys(video):
        index = index_from_packets(video)
        index.key_pts[1:] += 1
        return index

    monkeypatch.setattr(cutter, "index_from_packets", with_false_keys)
    assert [numbers(file) for _, file in cut(KINDS["25"](tmp_path), SPANS, tmp_path)] == [
        list(range(*s)) for s in SPANS
    ]


def test_rounded_times_give_back_the_true_rate(tmp_path):
    [(record, _)] = cut(KINDS["23.976 in Matroska"](tmp_path), [(7, 90)], tmp_path)
    assert record.fps == pytest.approx(24000 / 1001, abs=1e-9)


def test_the_awkward_files(shared, tmp_path):
    with (shared / "awkward" / "SOURCES.tsv").open() as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if row["frames"] != "0"]
    for row in rows:
        path, count = shared / "awkward" / row["file"], int(row["frames"])
        start, end = count * 2 // 5, min(count, count * 2 // 5 + 20)
        [(record, file)] = cut(path, [(start, end)], tmp_path, crf=4, speed="ultrafast")
        video = played(path)[0]
        assert (record.frames, record.width, record.height) == (end - start, int(row["width"]), int(row["height"]))
        assert record.has_audio == video.has_audio, row["file"]
        if not video.hdr:  # FFmpeg, decoding from the start, is the reference.
            small = "scale=96:96:flags=area:out_range=tv,format=yuv420p,extractplanes=y"
            ours, theirs = (
                np.fromfile(ffmpeg(f"-map 0:{n} -vf {small} -fps_mode passthrough -f rawvideo", tmp_path / "y", p), "u1")
                .reshape(-1, 96 * 96).astype(float)
                for p, n in ((file, 0), (path, video.stream_index))
            )  # fmt: skip
            errors = np.abs(ours[:, None] - theirs[None]).mean(axis=2)
            own = errors[np.arange(end - start), np.arange(start, end)]
            assert own.max() < 2 and (own <= errors.min(axis=1) + 0.05).all(), row["file"]


@pytest.mark.parametrize(
    ("name", "options", "span"),
    [("v.mp4", "-g 24 -sc_threshold 0", (48, 120)), ("v.mkv", "-g 24 -sc_threshold 0", (48, 120)),
     ("v.ts", "-c:v libx264 -g 24 -sc_threshold 0", (48, 120)), ("v.mp4", OPEN_GROUPS, (48, 117))],
)  # fmt: skip
def test_a_copy_moves_inward_to_key_frames(tmp_path, name, options, span):
    path = numbered(tmp_path / name, options)
    (record, file), (short, _) = cut(path, [(30, 130), (140, 165)], tmp_path, codec="copy")
    assert numbers(file) == list(range(*span))
    assert (record.start_s, record.end_s) == pytest.approx((span[0] / 25, span[1] / 25))
    assert np.array_equal(pictures(file), pictures(path)[slice(*span)])
    assert_in_step(file)
    assert short.left_out.startswith("too short")


def test_a_codec_that_mp4_cannot_hold_is_not_copied(tmp_path):
    [(record, _)] = cut(numbered(tmp_path / "v.wmv", "-g 12 -an"), [(10, 90)], tmp_path, codec="copy")
    assert record.left_out.startswith("cannot be copied")


def test_a_source_that_has_changed_is_refused(tmp_path):
    video = played(path := numbered(tmp_path / "v.mp4", frames=30))[0]
    numbered(path, frames=31)
    with pytest.raises(BadVideo, match="changed"):
        list(cutter.cut_video(video, [Order("c", 0, 25, 0, 1)], Cutting(), tmp_path))
