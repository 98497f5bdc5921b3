"""From decoded frames to those that are encoded: progressive, upright, with square pixels, in standard range."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, groupby

import av
import av.filter
import numpy as np

from reelsift.config.export import Cutting
from reelsift.export.cutting.geometry import Geometry
from reelsift.export.cutting.timing import Window
from reelsift.records import Image, Video
from reelsift.video.pictures import tone_map

Frames = Iterator[av.VideoFrame]
Filters = list[tuple[str, str]]

BT709, UNSPECIFIED, BT601, BT2020 = 1, 2, 6, 9  # Codes of ITU-T H.273.
YUV_MATRICES = (BT709, 4, 5, BT601, 7, BT2020)
TURNS: dict[int, Filters] = {
    0: [], 90: [("transpose", "cclock")], 180: [("hflip", ""), ("vflip", "")], 270: [("transpose", "clock")]
}  # fmt: skip


@dataclass(frozen=True)
class Colours:
    matrix: int = BT709
    primaries: int = BT709
    transfer: int = BT709


def colours_of(frame: av.VideoFrame, video: Video) -> Colours:
    """The source's own. What it does not state is guessed from its size, as players do."""
    is_hd = frame.width >= 1280 or frame.height > 576
    guess = BT2020 if video.hdr else BT709 if is_hd else BT601
    matrix = frame.colorspace if frame.colorspace in YUV_MATRICES else guess
    primaries, transfer = (
        code if code not in (0, UNSPECIFIED, 3) else BT709 for code in (frame.color_primaries, frame.color_trc)
    )
    return Colours(matrix, primaries, transfer)


def picked(frames: Iterable[av.VideoFrame], window: Window, cutting: Cutting) -> Frames:
    """Takes the window's whole span, and gives once each frame that its file shows."""
    wanted = set(window.picks.tolist())
    return (frame for number, frame in enumerate(_progressive(iter(frames), cutting)) if number in wanted)


def _progressive(frames: Frames, cutting: Cutting) -> Frames:
    for frame in frames:
        if cutting.deinterlace == "always" or (cutting.deinterlace == "flagged" and frame.interlaced_frame):
            which = "all" if cutting.deinterlace == "always" else "interlaced"
            yield from _filtered(chain([frame], frames), lambda _: [("bwdif", f"mode=send_frame:deint={which}")])  # noqa: B023
        else:
            yield frame


def upright_pictures(frames: Frames, video: Video) -> Iterator[Image]:
    """BGR, as displayed."""

    def filters(frame: av.VideoFrame) -> Filters:
        scale = f"{video.width}:{video.height}:flags=bicubic+accurate_rnd+full_chroma_int"
        return [*_stated(frame, video), *_upright(video), ("scale", scale), ("format", depth)]

    depth = "rgb48le" if video.hdr else "bgr24"
    for frame in _filtered(frames, filters):
        picture = frame.to_ndarray()
        yield tone_map(picture[..., ::-1], video.hdr) if video.hdr else np.array(picture, np.uint8)


def shaped(frames: Frames, video: Video, geometry: Geometry, colours: Colours) -> Frames:
    return _filtered(frames, lambda frame: [*_stated(frame, video), *_upright(video), *_shaping(geometry, colours)])


def shaped_pictures(pictures: Iterable[Image], geometry: Geometry, colours: Colours) -> Frames:
    frames = (av.VideoFrame.from_ndarray(picture, "bgr24") for picture in pictures)
    return _filtered(frames, lambda _: _shaping(geometry, colours))


def _stated(frame: av.VideoFrame, video: Video) -> Filters:
    return [] if frame.format.is_rgb else [("setparams", f"colorspace={colours_of(frame, video).matrix}")]


def _upright(video: Video) -> Filters:
    return [("vflip", "")] * video.mirrored + TURNS[video.rotation]


def _shaping(geometry: Geometry, colours: Colours) -> Filters:
    left, top, right, bottom = geometry.crop
    width, height = geometry.scaled
    return [
        ("crop", f"round(iw*{right - left}):round(ih*{bottom - top}):round(iw*{left}):round(ih*{top})"),
        ("scale", f"{width}:{height}:flags=bicubic:out_range=tv:out_color_matrix={colours.matrix}"),
        ("format", "yuv420p"),
        *[("pad", "{}:{}:-1:-1".format(*geometry.size))] * (geometry.size != geometry.scaled),
    ]


def _filtered(frames: Iterable[av.VideoFrame], filters: Callable[[av.VideoFrame], Filters]) -> Frames:
    """One frame out for each frame in. A stream may change its size or format at any point."""
    for _, alike in groupby(frames, lambda f: (f.width, f.height, f.format.name, f.colorspace, f.color_range)):
        first = next(alike)
        graph = av.filter.Graph()
        graph.threads = 1
        source = graph.add(
            "buffer",
            f"video_size={first.width}x{first.height}:pix_fmt={first.format.name}:time_base=1/25:pixel_aspect=1/1"
            f":colorspace={first.colorspace}:range={first.color_range}",
        )
        steps = [graph.add(name, arguments or None) for name, arguments in filters(first)]
        graph.link_nodes(source, *steps, graph.add("buffersink")).configure()
        for number, frame in enumerate(chain([first], alike, [None])):
            if frame is not None:
                frame.pts, frame.time_base = number, Fraction(1, 25)
            graph.vpush(frame)
            yield from _drained(graph)


def _drained(graph: av.filter.Graph) -> Frames:
    try:
        while True:
            yield graph.vpull()
    except (av.BlockingIOError, av.EOFError):
        return
