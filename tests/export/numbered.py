"""Videos whose frames carry their own number, and whose sound beeps while every twentieth frame starts."""

import subprocess

import av
import cv2
import numpy as np

from reelsift.config.load import validate
from reelsift.export.cutting.cutter import cut_video
from reelsift.export.cutting.index import index_from_decode
from reelsift.export.records import Order
from reelsift.records import Video
from reelsift.video.decode import DecodeMode, Decoder, Irregular
from reelsift.video.probe import probe
from tests.support.media import ffmpeg

BITS = 10
BEEP_EVERY = 20


def numbered(path, options="", rate="25", frames=200, filters="null", size="160x96", first=0):
    bars = f"geq=lum='if(mod(floor((N+{first})/pow(2,floor(X*{BITS}/W))),2),200,50)':cb=128:cr=128"
    picture = f"color=s={BITS * 2}x2:r={rate},trim=end_frame={frames},{bars},scale={size}:flags=neighbor,{filters}"
    beeps = f"aevalsrc='0.8*sin(6000*t)*lt(mod(t+{first}/({rate}),{BEEP_EVERY}/({rate})),0.04)':s=48000"
    length = frames / float(av.AVRational(*map(int, f"{rate}/1".split("/")[:2])))
    inputs = f'-f lavfi -i "{picture}" -f lavfi -i "{beeps}:d={length}"'
    return ffmpeg(f"{inputs} -pix_fmt yuv420p {options}", path)


def pictures(path):
    with av.open(str(path)) as file:
        return [frame.to_ndarray(format="bgr24") for frame in file.decode(video=0)]


def number_of(picture):
    bars = cv2.resize(picture, (BITS, 1), interpolation=cv2.INTER_AREA)[0, :, 1]
    return sum(1 << bit for bit, level in enumerate(bars) if level > 125)


def numbers(path):
    return [number_of(picture) for picture in pictures(path)]


def times(path):
    with av.open(str(path)) as file:
        return [frame.time for frame in file.decode(video=0)]


def beep_times(path):
    command = [
        "ffmpeg",
        "-v",
        "error",
        "-i",
        path,
        "-af",
        "aresample=48000:first_pts=0",
        "-ac",
        "1",
        "-f",
        "f32le",
        "-",
    ]
    loud = np.flatnonzero(np.abs(np.frombuffer(subprocess.check_output(command), np.float32)) > 0.3) / 48000
    return loud[np.diff(loud, prepend=-1) > 0.1].tolist()


def played(path):
    """The video as split records it, and each frame's time and picture."""
    stat = path.stat()
    video, mode = probe(Video("v", str(path), stat.st_size, stat.st_mtime_ns), 60), DecodeMode()
    while True:
        decoder = Decoder(video, mode)
        try:
            small = [frame.to_ndarray(width=80, height=48, format="bgr24") for frame, _ in decoder.frames()]
        except Irregular as irregular:
            mode = irregular.mode
        else:
            seconds = decoder.timeline.seconds
            return Video(**vars(video) | {"frames": len(small), "duration_s": seconds[-1]}), seconds, small


def cut(path, spans, folder, order=None, **export):
    """The records of these spans with their files, in the same order."""
    video = played(path)[0]
    seconds = index_from_decode(video).seconds
    orders = [Order(f"c{n}", a, b, seconds[a], seconds[b], **order or {}) for n, (a, b) in enumerate(spans)]
    cutting = validate(
        {"export": {"speed": "medium" if export.get("codec") == "copy" else "veryfast", **export}}
    ).export.cutting
    made = {}
    for _, record, draft in cut_video(video, orders, cutting, folder):
        made[record.clip_id] = record, None if record.left_out else draft.rename(folder / f"{record.clip_id}.mp4")
    return [made[order.clip_id] for order in orders]
