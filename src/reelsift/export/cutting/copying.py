"""A window's packets, as they are."""

from dataclasses import replace
from pathlib import Path

import av
import numpy as np

from reelsift.export.cutting.index import Index, Misplaced
from reelsift.export.cutting.timing import Window
from reelsift.export.records import LeftOut
from reelsift.video.container import open_video, packets

LEAD_S = 1  # Some containers seek by decoding time, which runs a little behind.


def copy_packets(index: Index, window: Window, path: Path) -> Window:
    """Returns what was copied: the last frames of an open group need the next key frame, and so are left out."""
    start, end = window.span
    first, after = int(index.pts[start]), int(index.pts[end - 1]) + 1
    with open_video(index.video) as (container, stream):
        container.seek(first - int(LEAD_S / (stream.time_base or 1)), stream=stream)
        kept: list[av.Packet[av.VideoStream]] = []
        for packet in packets(container, stream):
            if packet.pts is not None and packet.pts >= after and (packet.is_keyframe or kept):
                break
            if packet.pts == first or (kept and (packet.pts or 0) > first):
                kept.append(packet)
        shown = sorted(packet.pts or 0 for packet in kept)
        if not kept or shown != index.pts[start : start + len(kept)].tolist():
            raise Misplaced
        # Not every container stores decoding times, so they are made anew.
        delay = max(pts - (packet.pts or 0) for pts, packet in zip(shown, kept, strict=True))
        with av.open(f"file:{path}", "w", "mp4") as output:
            if (
                stream.codec_context.name not in output.supported_codecs
                and index.video.codec not in output.supported_codecs
            ):
                raise LeftOut(f"cannot be copied: MP4 does not hold {index.video.codec}; choose another export.codec")
            copy = output.add_stream_from_template(stream, opaque=True)
            for packet, pts in zip(kept, shown, strict=True):
                packet.pts, packet.dts, packet.stream = (packet.pts or 0) - first, pts - first - delay, copy
                output.mux(packet)
    count = len(kept)
    return replace(window, span=(start, start + count), picks=np.arange(count), ticks=window.ticks[: count + 1])
