import shutil

import numpy as np
import pytest

from reelsift.measures.audio import RATE, from_opus, read_spans, to_opus
from reelsift.records import Video
from reelsift.video.probe import probe
from tests.support.media import ffmpeg
from tests.support.runs import curate, read

TONE = "aevalsrc='0.5*sin(2*PI*440*t)*between(t,3,4)':s=48000:d=5"
SRT = "1\n00:00:00,500 --> 00:00:02,000\n<i>Déjà vu,</i>\nmon frère, à côté du château\n\n2\n00:00:05,200 --> 00:00:09,000\nToo late\n"


@pytest.mark.parametrize(
    ("name", "options"),
    [("v.mp4", "-c:v copy"), ("v.ts", "-c:v copy -output_ts_offset 100"), ("v.mkv", "-c:v copy -c:a flac -ac 6"), ("v.mpg", "-s 160x90")],
)  # fmt: skip
def test_the_sound_is_that_of_the_span(tmp_path, demo, name, options):
    path = ffmpeg(f'-filter_complex "{TONE}[a]" -map 0:v -map [a] {options}', tmp_path / name, demo["bigbuckbunny"])
    before, around, beyond = read_spans(probe(Video("v", str(path), 0, 0), 60), [(0, 2.5), (2.5, 4.5), (4.5, 7)])
    loud = np.flatnonzero(np.abs(from_opus(to_opus(around))) > 0.05) / RATE
    assert (loud[0], loud[-1]) == pytest.approx((0.5, 1.5), abs=0.05)
    assert len(beyond) == 2.5 * RATE and max(np.abs(before).max(), np.abs(beyond).max()) < 0.01


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("film.srt", SRT.encode()),
        ("film.SRT", SRT.replace("\n", "\r\n").encode("utf-8-sig")),
        ("film.fr.srt", SRT.encode("utf-16")),
        ("film.vtt", ("WEBVTT\n\n" + SRT.replace(",500", ".500").replace(",000", ".000").replace(",200", ".200")).encode()),
    ],
)  # fmt: skip
def test_a_clip_gets_its_lines_from_the_file_beside_it(tmp_path, demo, name, content):
    (tmp_path / "film.mp4").write_bytes(demo["carphone_pristine"].read_bytes())
    (tmp_path / name).write_bytes(content)
    (tmp_path / "film.2.srt").write_text("another film's")
    curate([tmp_path / "film.mp4"], tmp_path / "out", measures="subtitles")
    assert read(tmp_path / "out")["subtitles"].tolist() == ["Déjà vu, mon frère, à côté du château"]


@pytest.mark.parametrize(
    ("content", "cause"), [(b"<html>Not found</html>", "holds no subtitles"), (SRT.encode("cp1252"), "is not UTF-8")]
)
def test_a_broken_subtitle_file_is_named(tmp_path, demo, content, cause):
    (tmp_path / "film.mp4").write_bytes(demo["carphone_pristine"].read_bytes())
    (tmp_path / "film.srt").write_bytes(content)
    curate([tmp_path / "film.mp4"], tmp_path / "out", measures="subtitles")
    (clip,) = read(tmp_path / "out").itertuples()
    assert clip.verdict == "review" and f"film.srt {cause}" in clip.reason


def test_remote_sources_are_fetched_again_for_their_sound_and_subtitles(tmp_path, demo, tiny, file_server):
    (tmp_path / "film.srt").write_text(SRT, encoding="utf-8")
    for name in "a", "b":
        shutil.copy(demo["bigbuckbunny"], tmp_path / f"{name}.mp4")
    rows = [f"{file_server}/{name}.mp4,{file_server}/{lines}.srt" for name, lines in (("a", "film"), ("b", "gone"))]
    (table := tmp_path / "films.csv").write_text("\n".join(["url,subtitle_urls", *rows]))
    curate([table], out := tmp_path / "out", "--until", "score", dedup={"enabled": False})
    audio = {"audio_model": str(tiny["folder"] / "audio")}
    curate([table], out, dedup={"enabled": False}, measures=["subtitles", "audio_tags"], content=audio)
    clips = read(out)
    assert [bool(lines) for lines in clips["subtitles"]] == [True, False]
    assert clips["audio_tag"].tolist() == ["Music"] * 2 and not list(out.glob("work/downloads/*/*"))
