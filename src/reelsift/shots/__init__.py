"""Shot detectors. Each watches the thumbnails of the one decoding pass."""

from reelsift.config.settings import Settings
from reelsift.shots.detector import Detector
from reelsift.shots.learned import LearnedDetector
from reelsift.shots.network import load_weights
from reelsift.shots.regular import FixedLength, KeyFrames


def warm_up(settings: Settings) -> None:
    """Loads what the detector needs, so that each of the processes forked afterwards does not."""
    load_weights()
    make_detector(settings, fps=None)


def make_detector(settings: Settings, fps: float | None) -> Detector:
    match settings.split.detector:
        case "reelsift":
            return LearnedDetector()
        case "fixed":
            return FixedLength(settings.clips)
        case "keyframes":
            return KeyFrames()
        case name:
            from reelsift.shots.pyscenedetect import PySceneDetect

            return PySceneDetect(name, settings.split.threshold, fps or 25.0)
