"""score: takes the measures that every run has, from what split stored."""

from pathlib import Path

import cv2
import pyarrow as pa

from reelsift.dedup.traces import make_trace
from reelsift.measures.basic import COLUMNS, MEASURES, measure_clip
from reelsift.measures.context import MeasureContext
from reelsift.stages import split
from reelsift.stages.stage import Resources, Scope, Stage, Workload
from reelsift.storage.files import atomic
from reelsift.storage.scans import ARROW_TYPES, read_pictures
from reelsift.storage.tables import is_whole_table, read_table, side_file_note, table_of, write_table
from reelsift.video.stored_clip import StoredClip

OWN_COLUMNS = {
    "clip_id": str, "video_id": str, "start_frame": int, "end_frame": int, "start_s": float, "end_s": float,
    "duration_s": float, "frames_key": str, "frames_offset": int, "trace_offset": int, "trace_steps": int,
    "given_span": str, "is_whole": bool,
}  # fmt: skip
SCHEMA = pa.schema(
    {name: ARROW_TYPES[kind] for name, kind in (OWN_COLUMNS | COLUMNS).items()} | {"still_sizes": pa.list_(pa.int32())}
)


def _resources(workload: Workload) -> Resources:
    frames_mb = sum(scans.with_suffix(".frames").stat().st_size for scans in workload.inputs) / 1e6
    return Resources(mem_mb=1000 + int(frames_mb / 4), minutes=10 + frames_mb / 100)


STAGE = Stage(
    name="score",
    version=3,
    scope=Scope.CPU_PACK,
    follows=(split.STAGE,),
    depends_on=lambda settings: {measure.name: measure.version for measure in MEASURES},
    columns=SCHEMA.names,
    resources=_resources,
    ending="parquet",
    is_whole=lambda clips, layout: is_whole_table(clips, side_file=clips.with_suffix(".traces")),
)


def run(scans_file: Path, frames_file: Path, context: MeasureContext, *, clips_file: Path, traces_file: Path) -> None:
    cv2.setNumThreads(1)
    scans = read_table(scans_file, ["video_id", "clips"])
    rows, offset = [], 0
    with atomic(traces_file) as draft, draft.open("wb") as traces:
        for video_id, clips in zip(scans["video_id"].to_pylist(), scans["clips"], strict=True):
            for row in clips.as_py():
                row |= {"video_id": video_id, "frames_file": frames_file, "frames_offset": offset}
                clip = StoredClip.from_row(row)
                strip_offset = offset + sum(clip.still_sizes)
                [strip] = read_pictures(frames_file, strip_offset, [row["strip_size"]])
                trace = make_trace(strip, clip.box)
                row |= measure_clip(context, clip)
                row["duration_s"] = round(clip.end_s - clip.start_s, 6)
                row["trace_offset"], row["trace_steps"] = traces.tell(), len(trace)
                rows.append({name: row[name] for name in SCHEMA.names})
                traces.write(trace.tobytes())
                offset = strip_offset + row["strip_size"]
        note = side_file_note(traces.tell())
    write_table(clips_file, table_of(rows, SCHEMA).replace_schema_metadata(note))
