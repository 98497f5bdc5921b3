import cv2
import numpy as np
import pytest

from reelsift.export.cutting.tracking import followed
from reelsift.measures.face_finder import find_faces
from tests.export.numbered import beep_times, cut, numbered, numbers, pictures
from tests.support.media import ffmpeg


def detail(picture, box):
    left, top, right, bottom = box
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)[top:bottom, left:right]
    return np.median(np.abs(cv2.Laplacian(cv2.resize(grey, (32, 32), interpolation=cv2.INTER_AREA), cv2.CV_32F)))


@pytest.mark.parametrize("faces", ["blur", "pixelate"])
def test_a_face_is_hidden_in_every_frame(demo, tmp_path, faces):
    path = ffmpeg("-vf scale=192:144,setsar=1 -crf 10", tmp_path / "v.mp4", demo["carphone_pristine"])
    spans = [(0, 25), (70, 100)]
    plain = [p for _, file in cut(path, spans, tmp_path) for p in pictures(file)]
    hidden = [p for _, file in cut(path, spans, tmp_path, faces=faces) for p in pictures(file)]
    seen = [(before, after, box) for before, after in zip(plain, hidden, strict=True) for box in find_faces(before)]
    assert len(seen) >= 50
    assert not any(find_faces(picture) for picture in hidden)
    for before, after, box in seen:
        assert detail(after, box) < detail(before, box) / 4
        assert np.abs(after[:, :20].astype(int) - before[:, :20]).mean() < 5


def test_a_face_is_covered_where_the_detector_misses_it():
    true = [np.array([0.1, 0.4, 0.2, 0.5]) + np.array([1, 0, 1, 0]) * frame / 1000 for frame in range(200)]
    found = [[box] if frame in (20, 21, 22, 150, 175) else [] for frame, box in enumerate(true)]
    for box, regions in zip(true, followed(found, per_second=25), strict=True):
        assert any((region[:2] <= box[:2]).all() and (region[2:] >= box[2:]).all() for region in np.array(regions))
    assert followed([[true[0]], *[[]] * 99], per_second=25)[50] == []


def test_regions_are_pixelated_where_they_lie_in_the_source(tmp_path):
    path = ffmpeg("-f lavfi -i color=gray:s=320x160:d=1 -vf noise=c0s=80:c0f=t -crf 5", tmp_path / "v.mp4")
    [(_, file)] = cut(path, [(0, 10)], tmp_path, pixelate=[0, 0, 0.5, 1], buckets="160x160")
    for picture in pictures(file):
        assert picture[:, :76].std() < 4 and picture[:, 84:].std() > 20


@pytest.mark.parametrize("is_detected", [False, True])
def test_a_watermark_is_painted_over(tmp_path, is_detected):
    clean = ffmpeg(
        "-f lavfi -i gradients=s=640x360:d=1:seed=1:c0=navy:c1=teal -pix_fmt yuv420p", tmp_path / "clean.mp4"
    )
    marked = ffmpeg("-vf drawbox=480:0:160:40:white:8", tmp_path / "marked.mp4", clean)
    region = [0.75, 0, 1, 40 / 360]
    [(_, file)] = cut(
        marked, [(0, 5)], tmp_path, {"overlays": [region] * is_detected}, remove=[region] * (not is_detected)
    )
    truth = np.array(pictures(clean)[:5], int)[:, :40, 480:]
    errors = [np.abs(np.array(pictures(video)[:5])[:, :40, 480:] - truth).mean() for video in (file, marked)]
    assert errors[0] < 6 and errors[1] > 60


def test_the_frames_and_the_sound_survive_it_all(tmp_path):
    settings = {"faces": "blur", "pixelate": [0, 0, 0.1, 0.1], "remove": [0.9, 0.9, 1, 1], "video_filters": "hqdn3d"}
    [(_, file)] = cut(numbered(tmp_path / "v.mp4", frames=60), [(10, 50)], tmp_path, **settings)
    assert numbers(file) == list(range(10, 50))
    assert beep_times(file) == pytest.approx([0.4, 1.2], abs=0.01)
