"""PySceneDetect's detectors, fed from our decode."""

from scenedetect import AdaptiveDetector, ContentDetector, FrameTimecode, ThresholdDetector

from reelsift.records import Image, Span
from reelsift.video.shots.detector import spans_between

DETECTORS = {"adaptive": AdaptiveDetector, "content": ContentDetector, "threshold": ThresholdDetector}


class PySceneDetect:
    needs_every_frame = True

    def __init__(self, name: str, threshold: float | None, fps: float) -> None:
        self._detector = DETECTORS[name]() if threshold is None else DETECTORS[name](threshold)
        self._fps = fps
        self._cuts: list[FrameTimecode] = []
        self._frames = 0

    def watch(self, thumbnail: Image, seconds: float, is_keyframe: bool) -> None:
        self._cuts += self._detector.process_frame(FrameTimecode(self._frames, self._fps), thumbnail)
        self._frames += 1

    def shots(self) -> list[Span]:
        cuts = self._cuts + self._detector.post_process(FrameTimecode(self._frames - 1, self._fps))
        return spans_between((cut.frame_num for cut in cuts), self._frames)
