"""Making test videos, and scanning one without the workflow."""

import io
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from reelsift.config.load import validate
from reelsift.measures.basic import measure_clip
from reelsift.measures.context import MeasureContext
from reelsift.records import WHOLE, Video
from reelsift.storage.layout import Layout
from reelsift.video.pictures import decode_jpeg
from reelsift.video.probe import probe
from reelsift.video.scan import scan
from reelsift.video.stored_clip import StoredClip


def ffmpeg(arguments, output, *inputs):
    sources = [word for path in inputs for word in ("-i", str(path))]
    subprocess.run(["ffmpeg", "-v", "error", "-nostdin", "-y", *sources, *shlex.split(arguments), output], check=True)
    return output


@dataclass
class Scanned:
    video: Video
    shots: list
    clips: list
    stills: list[list[np.ndarray]]

    @property
    def shot_spans(self):
        return [(shot.start_frame, shot.end_frame) for shot in self.shots]

    @property
    def clip_spans(self):
        return [(clip.start_frame, clip.end_frame) for clip in self.clips]

    def measures(self, index=0):
        clip = self.clips[index]
        place = {"video_id": self.video.video_id, "frames_file": "", "frames_offset": 0}
        stored = StoredClip.from_row(vars(clip) | place | {"motion": vars(clip.motion)})
        stored.stills = self.stills[index]
        return {"duration_s": clip.end_s - clip.start_s, **measure_clip(MeasureContext(Layout(Path()), 1), stored)}


def scanned(path, threads=1, spans=WHOLE, **config):
    pictures = io.BytesIO()
    result = scan(probe(Video("v", str(path), 0, 0, spans=spans), 60), validate(config), pictures, threads)
    pictures.seek(0)
    stills = []
    for clip in result.clips:
        stills.append([decode_jpeg(pictures.read(size)) for size in clip.still_sizes])
        pictures.read(clip.strip_size)
    return Scanned(result.video, result.shots, result.clips, stills)
