"""Small pictures from decoded frames: a thumbnail for detection and motion, and the stills that are stored."""

from functools import cache
from typing import Any

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from reelsift.records import Image, Video

THUMBNAIL_SIZE = (256, 144)
BT2020_TO_BT709 = np.array([[1.1187, -0.1006, -0.0182], [-0.0083, 1.1329, -0.1246], [-0.0728, -0.5876, 1.6605]])  # BGR
HIGHLIGHT_KNEE = 0.6


class Pictures:
    def __init__(self, video: Video, still_size: int) -> None:
        assert video.width and video.height
        self._video = video
        width, height = (video.height, video.width) if video.rotation % 180 else (video.width, video.height)
        self.stored_aspect = width / height  # With square pixels, before rotation.
        scale = min(1, still_size / max(width, height))
        self._still_size = max(2, round(width * scale)), max(2, round(height * scale))
        # One scaler for each size: setting one up costs more than using it.
        self._thumbnail_scaler, self._still_scaler = VideoReformatter(), VideoReformatter()

    def thumbnail(self, frame: av.VideoFrame) -> Image:
        """BGR, squeezed to THUMBNAIL_SIZE, not rotated."""
        return _scale(self._thumbnail_scaler, frame, THUMBNAIL_SIZE, "FAST_BILINEAR")

    def still(self, frame: av.VideoFrame) -> bytes:
        """An upright JPEG with square pixels, in standard dynamic range."""
        picture = _scale(self._still_scaler, frame, self._still_size, "AREA")
        if self._video.hdr:
            picture = tone_map(picture, self._video.hdr)
        return encode_jpeg(self._upright(picture))

    def strip(self, frames: Image) -> bytes:
        """Tiny frames as one tall JPEG. Faint motion has to survive it."""
        return encode_jpeg(np.vstack([self._upright(frame) for frame in frames]), quality=95)

    def _upright(self, picture: Image) -> Image:
        return np.rot90(picture[::-1] if self._video.mirrored else picture, self._video.rotation // 90)


def encode_jpeg(picture: Image, quality: int = 85) -> bytes:
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def decode_jpeg(jpeg: bytes) -> Image:
    """BGR."""
    return np.asarray(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR), np.uint8)


def _scale(scaler: VideoReformatter, frame: av.VideoFrame, size: tuple[int, int], method: str) -> Image:
    scaled = scaler.reformat(frame, *size, format="bgr24", interpolation=method, threads=1)
    return np.asarray(scaled.to_ndarray(), np.uint8)


def tone_map(picture: NDArray[Any], transfer: str) -> Image:
    """From BGR of 8 or 16 bits."""
    # swscale can do this too, but spends two seconds on its table for every video.
    linear = cv2.LUT(picture, _linear_light(transfer, 256**picture.itemsize))
    light = np.maximum(cv2.transform(linear, BT2020_TO_BT709), 0)
    excess = np.maximum(light - HIGHLIGHT_KNEE, 0)
    light += excess / (1 + excess / (1 - HIGHLIGHT_KNEE)) - excess
    return np.asarray(cv2.convertScaleAbs(cv2.pow(light, 1 / 2.4), alpha=255), np.uint8)


@cache
def _linear_light(transfer: str, codes: int) -> NDArray[np.float32]:
    """Each code as light, with 1 at the reference white of 203 cd/m² (ITU-R BT.2100 and BT.2408)."""
    code = np.linspace(0, 1, codes)
    if transfer == "pq":
        root = code ** (1 / 78.84375)
        nits = 10000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125)
    else:
        scene = np.where(code <= 0.5, code**2 / 3, (np.exp((code - 0.55991073) / 0.17883277) + 0.28466892) / 12)
        nits = 1000 * scene**1.2
    return (nits / 203).astype(np.float32)
