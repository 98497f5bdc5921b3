"""Cuts a video's clips, and checks each file before it counts."""

from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import chain, islice, repeat
from pathlib import Path

import av

from reelsift.config.export import Cutting
from reelsift.errors import ReelsiftError
from reelsift.export.cutting import picture
from reelsift.export.cutting.copying import copy_packets
from reelsift.export.cutting.encoder import Encoder
from reelsift.export.cutting.geometry import Size, geometry_of
from reelsift.export.cutting.index import Index, Misplaced, index_from_decode, index_from_packets
from reelsift.export.cutting.retouch import retouched
from reelsift.export.cutting.sound import Sound, sounds
from reelsift.export.cutting.timing import Window, window_of
from reelsift.export.cutting.tracking import face_boxes
from reelsift.export.ledger import digest_of
from reelsift.export.records import Cut, LeftOut, Order
from reelsift.records import Video
from reelsift.video.identity import unchanged

Task = tuple[Order, Window]


def cut_video(
    video: Video, orders: list[Order], cutting: Cutting, scratch: Path, threads: int = 1
) -> Iterator[tuple[Order, Cut, Path]]:
    """Each clip's record with its file, which has to be moved away before the next is asked for."""
    unchanged(video)
    encoder, draft = Encoder(cutting, threads), scratch / f"{video.video_id}.draft"
    left = {order.clip_id: order for order in orders}
    for make_index in index_from_packets, index_from_decode:
        with suppress(Misplaced):
            if left and (index := make_index(video)):
                for cut in _cut_all(index, list(left.values()), encoder, draft):
                    yield left.pop(cut.clip_id), cut, draft


def _cut_all(index: Index, orders: list[Order], encoder: Encoder, draft: Path) -> Iterator[Cut]:
    passes: list[list[Task]] = []  # Clips that overlap are read in different passes.
    for order in sorted(orders, key=lambda order: order.start_frame):
        try:
            window = window_of(order, index, encoder.cutting)
        except LeftOut as cause:
            yield Cut(order.clip_id, str(cause))
            continue
        free = next((tasks for tasks in passes if tasks[-1][1].span[1] <= window.span[0]), None)
        if free is None:
            passes.append(free := [])
        free.append((order, window))
    for tasks in passes:
        yield from _cut_in_order(index, tasks, encoder, draft)


def _cut_in_order(index: Index, tasks: list[Task], encoder: Encoder, draft: Path) -> Iterator[Cut]:
    video, cutting, windows = index.video, encoder.cutting, [window for _, window in tasks]
    spans = [window.span for window in windows]
    # Faces are sought in a decode of their own, so that each frame is hidden knowing those that follow.
    frames, frames_ahead = index.frames(spans), index.frames(spans)
    with closing(sounds(index, windows)) as heard:
        for (order, window), sound in zip(tasks, heard if cutting.audio else repeat(None), strict=False):
            try:
                if cutting.codec == "copy":
                    window, size = _copy(index, window, sound, encoder, draft), None
                else:
                    length = window.span[1] - window.span[0]
                    own, ahead = (picture.picked(islice(f, length), window, cutting) for f in (frames, frames_ahead))
                    size = _encode(video, order, window, own, ahead, sound, encoder, draft)
                    for _ in own:  # A filter of the user's may have needed only some of them.
                        pass
                unchanged(video)
                yield _checked(order, window, size, index, cutting, draft)
            except LeftOut as cause:
                yield Cut(order.clip_id, str(cause))


def _copy(index: Index, window: Window, sound: Sound | None, encoder: Encoder, draft: Path) -> Window:
    silent = draft.with_suffix(".silent")
    window = copy_packets(index, window, silent)
    encoder.add_sound(
        silent, sound and Sound(sound.samples[: round(window.duration_s * sound.rate)], sound.rate), draft
    )
    silent.unlink()
    return window


def _encode(
    video: Video,
    order: Order,
    window: Window,
    frames: picture.Frames,
    frames_ahead: picture.Frames,
    sound: Sound | None,
    encoder: Encoder,
    draft: Path,
) -> Size:
    assert video.width and video.height
    cutting = encoder.cutting
    geometry = geometry_of((video.width, video.height), order.picture, cutting)
    first = next(frames)
    frames = chain([first], frames)
    colours = picture.Colours() if video.hdr else picture.colours_of(first, video)
    removed = [*cutting.remove, *order.overlays]
    if video.hdr or removed or cutting.pixelate or cutting.faces != "keep":
        faces = []
        if cutting.faces != "keep":
            per_second = len(set(window.picks.tolist())) / window.duration_s
            faces = face_boxes(picture.upright_pictures(frames_ahead, video), per_second)
        pictures = retouched(picture.upright_pictures(frames, video), faces, removed, cutting)
        frames = picture.shaped_pictures(pictures, geometry, colours)
    else:
        frames = picture.shaped(frames, video, geometry, colours)
    encoder.encode(frames, window, geometry.size, colours, sound, draft)
    return geometry.size


def _checked(order: Order, window: Window, size: Size | None, index: Index, cutting: Cutting, path: Path) -> Cut:
    with av.open(f"file:{path}") as file:
        if not file.streams.video:
            raise LeftOut("no picture: export.video_filters left no frame")
        stream, has_audio = file.streams.video[0], bool(file.streams.audio)
        found_size, fps = (stream.codec_context.width, stream.codec_context.height), float(stream.average_rate or 0)
        # An encoder's every packet is a frame, but a copied one may need a packet that was left behind.
        frames = sum(1 for _ in file.decode(stream)) if size is None else sum(p.size > 0 for p in file.demux(stream))
    if cutting.video_filters:
        if (frames != len(window.picks) and (cutting.frames or cutting.fps)) or (
            found_size != size and (cutting.has_size_rules or any(side % cutting.multiple_of for side in found_size))
        ):
            raise ReelsiftError("export.video_filters changes the size or the frames that other export settings fix")
    elif frames != len(window.picks):
        raise LeftOut(f"not exact: its file has {frames} frames instead of {len(window.picks)}")
    width, height = found_size if size else (index.video.width or 0, index.video.height or 0)
    start, end = window.span
    start_s, end_s = float(index.seconds[start]), float(index.seconds[end])
    return Cut(
        order.clip_id, "", False, "", start, end, start_s, end_s, (end_s - start_s) / (order.end_s - order.start_s),
        frames, fps, width, height, has_audio, path.stat().st_size, digest_of(path),
    )  # fmt: skip
