"""Stills of an exported clip. They are taken from its file, so that they hide what it hides."""

import hashlib
from dataclasses import replace

import av
import numpy as np

from reelsift.export.records import Cut
from reelsift.export.store import Store
from reelsift.records import STILLS_PER_CLIP, Video
from reelsift.storage.files import atomic
from reelsift.video.pictures import Pictures
from reelsift.video.probe import probe

STILL_SIZE = 512
PROBE_TIMEOUT_S = 120


def add_stills(store: Store, cut: Cut) -> Cut:
    path = store.folder / cut.file
    pictures = Pictures(probe(Video(cut.clip_id, str(path), 0, 0), PROBE_TIMEOUT_S), STILL_SIZE)
    wanted = np.linspace(0, cut.frames - 1, STILLS_PER_CLIP).round().astype(int).tolist()
    with av.open(f"file:{path}") as file:
        taken = {n: pictures.still(frame) for n, frame in enumerate(file.decode(video=0)) if n in wanted}
    jpegs = [taken[number] for number in wanted]
    with atomic(store.stills_file(cut.file)) as draft:
        draft.write_bytes(joined := b"".join(jpegs))
    cut = replace(cut, frames_key=hashlib.sha256(joined).hexdigest()[:24], still_sizes=[len(jpeg) for jpeg in jpegs])
    store.update(cut)
    return cut
