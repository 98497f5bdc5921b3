"""score: measures every candidate clip from what split stored."""

import cv2
import pyarrow as pa

from reelsift.dedup.traces import make_trace
from reelsift.measures.basic import COLUMNS, measure_clip
from reelsift.measures.view import ClipView
from reelsift.planning.plan import Plan
from reelsift.records import Motion
from reelsift.storage.files import atomic
from reelsift.storage.layout import Job
from reelsift.storage.scans import ARROW_TYPES, read_pictures
from reelsift.storage.tables import read_table, table_of, write_table
from reelsift.video.pictures import decode_jpeg

OWN_COLUMNS = {
    "clip_id": str, "video_id": str, "start_frame": int, "end_frame": int, "start_s": float, "end_s": float,
    "duration_s": float, "frames_key": str, "frames_offset": int, "trace_offset": int, "trace_steps": int,
    "given_span": str, "is_whole": bool,
}  # fmt: skip
SCHEMA = pa.schema(
    {name: ARROW_TYPES[kind] for name, kind in (OWN_COLUMNS | COLUMNS).items()} | {"still_sizes": pa.list_(pa.int32())}
)


def score(plan: Plan, job: Job, threads: int) -> None:
    cv2.setNumThreads(1)
    split = plan.needs(job)[0]
    scans = read_table(plan.layout.output(split), ["video_id", "clips"])
    rows, offset = [], 0
    with atomic(plan.layout.output(job, "traces")) as draft, draft.open("wb") as traces:
        for video_id, clips in zip(scans["video_id"].to_pylist(), scans["clips"], strict=True):
            for clip in clips.as_py():
                sizes = [*clip["still_sizes"], clip["strip_size"]]
                *stills, strip = read_pictures(plan.layout.output(split, "frames"), offset, sizes)
                view = ClipView([decode_jpeg(still) for still in stills], Motion(**clip.pop("motion")))
                trace = make_trace(strip, view.box)
                place = {"frames_offset": offset, "trace_offset": traces.tell(), "trace_steps": len(trace)}
                duration = round(clip["end_s"] - clip["start_s"], 6)
                rows.append({**clip, **place, "video_id": video_id, "duration_s": duration, **measure_clip(view)})
                traces.write(trace.tobytes())
                offset += sum(sizes)
    write_table(plan.layout.output(job), table_of(rows, SCHEMA))
