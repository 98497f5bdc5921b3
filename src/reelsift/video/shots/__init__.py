"""Shot detectors. Each watches the thumbnails of the one decoding pass."""

from reelsift.config.settings import Settings
from reelsift.video.shots.detector import Detector
from reelsift.video.shots.learned import LearnedDetector
from reelsift.video.shots.regular import FixedLength, KeyFrames


def make_detector(settings: Settings, fps: float | None) -> Detector:
    match settings.split.detector:
        case "reelsift":
            return LearnedDetector()
        case "fixed":
            return FixedLength(settings.clips)
        case "keyframes":
            return KeyFrames()
        case name:
            from reelsift.video.shots.pyscenedetect import PySceneDetect

            return PySceneDetect(name, settings.split.threshold, fps or 25.0)
