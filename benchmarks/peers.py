"""The methods that reelsift is timed against. Prints CPU seconds: python -m benchmarks.peers METHOD VIDEO"""

import sys
import time
from itertools import pairwise

import av
import cv2
import numpy as np
import scenedetect


def bare_decode(path: str) -> None:
    with av.open(path) as container:
        container.streams.video[0].codec_context.thread_count = 1
        for _ in container.decode(video=0):
            pass


def detection(path: str, detector: type = scenedetect.AdaptiveDetector, backend: str = "opencv") -> list:
    return scenedetect.detect(path, detector(), start_in_scene=True, backend=backend)


def pieces(start: float, end: float, per_second: float = 1) -> list[tuple[float, float]]:
    """The usual rule: nothing under 2 s, one clip up to 15 s, and even pieces near 6 s beyond."""
    seconds = (end - start) / per_second
    count = 0 if seconds < 2 else 1 if seconds <= 15 else round(seconds / 6)
    return list(pairwise(np.linspace(start, end, count + 1)))


def seeks_and_measures(path: str, scenes: list) -> None:
    """The second half of the PySceneDetect and OpenCV baseline: six seeks a clip, and four measures."""
    capture = cv2.VideoCapture(path)
    for start, end in (piece for a, b in scenes for piece in pieces(a.seconds, b.seconds)):
        greys = []
        for seconds in np.linspace(start, end, 8)[1:-1]:
            capture.set(cv2.CAP_PROP_POS_MSEC, 1000 * seconds)
            was_read, frame = capture.read()
            if not was_read:
                raise RuntimeError(f"OpenCV cannot read {path}")
            greys.append(cv2.cvtColor(cv2.resize(frame, (512, 288), interpolation=cv2.INTER_AREA), cv2.COLOR_BGR2GRAY))
        for grey in greys:
            grey.mean(), grey.std(), cv2.Laplacian(grey, cv2.CV_64F).var()
        for before, after in pairwise(greys):
            cv2.absdiff(before, after).mean()


if __name__ == "__main__":
    method, video = sys.argv[1:]
    started = time.process_time()
    if method == "decode":
        bare_decode(video)
    else:
        found = detection(video)
        print(time.process_time() - started)
        seeks_and_measures(video, found)
    print(time.process_time() - started)
