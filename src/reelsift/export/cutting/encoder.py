"""FFmpeg's program does the encoding, because PyAV's libraries lack many of the filters that users ask for."""

import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import IO

import av
import numpy as np

from reelsift.config.export import Cutting
from reelsift.errors import ReelsiftError
from reelsift.export.cutting.geometry import Size
from reelsift.export.cutting.picture import Colours
from reelsift.export.cutting.sound import Sound
from reelsift.export.cutting.timing import FINE_TICK, Window
from reelsift.video.isolation import report_progress

FFMPEG = ["ffmpeg", "-v", "error", "-nostdin", "-y"]
CPU_ENCODERS = {"h264": "libx264", "h265": "libx265"}
GPU_ENCODERS = {"h264": "h264_nvenc", "h265": "hevc_nvenc"}
GPU_SPEEDS = {"ultrafast": "p1", "veryfast": "p2", "fast": "p4", "medium": "p5", "slow": "p7"}
ROWS_PER_THREAD = 120
GPU_SIDES = range(160, 4097)


@dataclass(frozen=True)
class Encoder:
    cutting: Cutting
    threads: int

    def encode(
        self,
        frames: Iterable[av.VideoFrame],
        window: Window,
        size: Size,
        colours: Colours,
        sound: Sound | None,
        path: Path,
    ) -> None:
        """`frames` has each picked frame once."""
        tags = f"colorspace={colours.matrix}:color_primaries={colours.primaries}:color_trc={colours.transfer}"
        own = self.cutting.video_filters
        filters = [f"setparams=range=tv:{tags},setsar=1", *[own] * bool(own), "scale=out_range=tv,format=yuv420p"]
        inputs = ["-f", "nut", "-probesize", "32", "-fpsprobesize", "0", "-i", "pipe:0"]
        options = ["-vf", ",".join(map(str, filters)), "-filter_threads", str(self.threads), *self._codec(size)]
        if window.tick != FINE_TICK:
            inputs = ["-r", str(1 / window.tick), *inputs]
        else:
            options += ["-enc_time_base:v", str(FINE_TICK)]
            if not own:
                last, end = window.ticks[-2:]
                options += ["-bsf:v", f"setts=pts=PTS:dts=DTS:duration=if(eq(PTS\\,{last})\\,{end - last}\\,DURATION)"]
        with (
            self._ffmpeg(inputs, [*options, "-fps_mode", "passthrough"], sound, path) as pipe,
            av.open(f"pipe:{pipe.fileno()}", "w", "nut", {"write_index": "0"}) as nut,
        ):
            stream = nut.add_stream("rawvideo", width=size[0], height=size[1], pix_fmt="yuv420p", time_base=window.tick)
            assert isinstance(stream, av.VideoStream)
            ticks = iter(window.ticks.tolist())
            for frame, repeats in zip(frames, np.unique(window.picks, return_counts=True)[1], strict=True):
                for _ in range(repeats):
                    frame.pts, frame.time_base = next(ticks), window.tick
                    nut.mux(stream.encode(frame))
                    report_progress()

    def add_sound(self, silent: Path, sound: Sound | None, path: Path) -> None:
        with self._ffmpeg(["-i", f"file:{silent}"], ["-c:v", "copy"], sound, path):
            pass

    def _codec(self, size: Size) -> list[str]:
        cutting = self.cutting
        rate = ["-b:v", f"{cutting.bit_rate_kbps}k"] if cutting.bit_rate_kbps else []
        words = ["-tag:v", "hvc1"] * (cutting.codec == "h265")
        name = GPU_ENCODERS[cutting.codec]
        if cutting.encoder == "nvenc" and all(side in GPU_SIDES for side in size) and _works(name):
            quality = rate or ["-rc", "vbr", "-cq", str(max(1, cutting.crf)), "-b:v", "0"]
            return [*words, "-c:v", name, "-preset", GPU_SPEEDS[cutting.speed], *quality]
        words += ["-c:v", CPU_ENCODERS[cutting.codec], "-preset", cutting.speed, *(rate or ["-crf", str(cutting.crf)])]
        if cutting.codec == "h265":
            return [*words, "-x265-params", f"log-level=error:no-info=1:frame-threads=2:pools={self.threads}"]
        # The bytes depend on this number, so it follows the picture and not the job: a clip cut again is the same file.
        return [*words, "-threads:v", str(min(max(3, size[1] // ROWS_PER_THREAD), 16))]

    @contextmanager
    def _ffmpeg(self, inputs: list[str], options: list[str], sound: Sound | None, path: Path) -> Iterator[IO[bytes]]:
        with tempfile.NamedTemporaryFile(dir=path.parent) as raw, tempfile.TemporaryFile(dir=path.parent) as log:
            if sound:
                raw.write(sound.samples.tobytes())
                raw.flush()
                layout = ("mono", "stereo")[sound.samples.shape[1] - 1]
                inputs = [*inputs, "-f", "f32le", "-ar", str(sound.rate), "-ch_layout", layout, "-i", raw.name]
                options = [*options, "-c:a", "aac"]
                if self.cutting.audio_filters:
                    options += ["-af", self.cutting.audio_filters]
            ending = ["-map_metadata", "-1", "-movflags", "+faststart", "-f", "mp4", f"file:{path}"]
            command = [*FFMPEG, *inputs, *options, *ending]
            process = subprocess.Popen(command, stdin=subprocess.PIPE, stderr=log, pipesize=1 << 20)
            assert process.stdin
            try:
                with suppress(BrokenPipeError), process.stdin:  # Its exit status tells whether that was a fault.
                    yield process.stdin
                process.wait()
            finally:
                process.kill()
                process.wait()
            if process.returncode:
                log.seek(0)
                said = "; ".join(log.read().decode(errors="replace").splitlines()[:3])
                raise ReelsiftError(f"FFmpeg ended with status {process.returncode} while writing a clip: {said}")


@cache
def _works(encoder: str) -> bool:
    trial = [*FFMPEG, "-f", "lavfi", "-i", "color=s=256x256:d=0.1", "-c:v", encoder, "-f", "null", "-"]
    works = subprocess.run(trial, capture_output=True, timeout=60).returncode == 0
    if not works:
        print(f"{encoder} does not work here (A100 and H100 cards have no encoder): encoding on the CPU", flush=True)
    return works
