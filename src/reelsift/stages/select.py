"""select: the final tables."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reelsift.jobs import candidates
from reelsift.jobs.decided import DECIDED_COLUMNS, with_edited_captions
from reelsift.jobs.measuring import removed_by_dedup
from reelsift.measures.basic import COLUMNS
from reelsift.planning.plan import Plan
from reelsift.results.finishing import content_columns, final_clips
from reelsift.results.given import GIVEN_COLUMNS, with_given
from reelsift.results.spreadsheets import write_spreadsheets
from reelsift.results.summary import summarise
from reelsift.selection.bounds import SPAN_COLUMNS, VIDEO_COLUMNS
from reelsift.selection.review import ANSWER_TYPES
from reelsift.storage.files import write_json
from reelsift.storage.layout import Job
from reelsift.storage.scans import VIDEO_SCHEMA
from reelsift.storage.tables import read_table, write_table

CLIP_COLUMNS = [
    "clip_id", "video_id", "source", *SPAN_COLUMNS, *VIDEO_COLUMNS, *COLUMNS, "rule_score", *ANSWER_TYPES,
    "final_score", "verdict", "reason", "duplicate_of", *DECIDED_COLUMNS,
]  # fmt: skip
PRIVATE_VIDEO_COLUMNS = ["mtime_ns", "stream_index", "mirrored", "copy", "spans"]
ORDER = ["source", "video_id", "start_frame"]


def select(plan: Plan, job: Job, threads: int) -> None:
    experiment = plan.experiments_of(job)[0]
    removed, by_machine = (removed_by_dedup(plan, experiment, is_unaided) for is_unaided in (False, True))
    write_results(plan, experiment, removed, by_machine, plan.layout.results(experiment))
    write_json(plan.layout.stamp(experiment), {"settings": job.settings})


def write_results(plan: Plan, experiment: str, removed: pd.DataFrame, by_machine: pd.DataFrame, folder: Path) -> None:
    clips = final_clips(plan, experiment, removed)
    unaided = final_clips(plan.unaided, experiment, by_machine) if plan.decisions else clips
    clips = clips.assign(machine_verdict=unaided["verdict"], machine_reason=unaided["reason"])
    clips = with_edited_captions(plan, experiment, clips).sort_values(ORDER, ignore_index=True)
    columns = [*CLIP_COLUMNS, *content_columns(plan.variants[experiment]), "caption_is_edited"]
    videos = _videos(plan, experiment, clips)
    shots = _shots(plan, experiment, videos)
    videos, clips, extras = with_given(plan, videos, clips, columns, plan.variants[experiment].score.bounds)
    for name, table in ("videos", videos), ("shots", shots), ("clips", clips[[*columns, *GIVEN_COLUMNS, *extras]]):
        write_table(folder / f"{name}.parquet", pa.Table.from_pandas(table, preserve_index=False))
    write_spreadsheets(folder, videos, clips, extras)
    write_json(folder / "summary.json", summarise(plan, experiment, videos, len(shots), clips), indent=2)


def _videos(plan: Plan, experiment: str, clips: pd.DataFrame) -> pd.DataFrame:
    rows = [vars(video) for pack in plan.packs for video in candidates.videos_of(plan, experiment, pack)]
    whole_numbers = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}
    videos = pa.Table.from_pylist(rows, VIDEO_SCHEMA).to_pandas(types_mapper=whole_numbers.get)
    videos = videos.sort_values(ORDER[:2], ignore_index=True).drop(columns=PRIVATE_VIDEO_COLUMNS)
    for column, counted in ("clips", clips), ("selected_clips", clips[clips["verdict"] == "selected"]):
        videos[column] = counted["video_id"].value_counts().reindex(videos["video_id"], fill_value=0).to_numpy()

    shortest = plan.variants[experiment].clips.min_seconds
    no_clip = (
        videos["clips"]
        .map(
            lambda count: (
                f"no clip: none of its {count} candidates was selected"
                if count
                else f"no clip: no shot lasts {shortest:g} s"
            )
        )
        .astype("str")
    )
    with_earlier_note = no_clip.where(videos["reason"] == "", videos["reason"] + "; " + no_clip)
    gave_none = (videos["status"] == "ok") & (videos["selected_clips"] == 0)
    return videos.assign(reason=videos["reason"].mask(gave_none, with_earlier_note))


def _shots(plan: Plan, experiment: str, videos: pd.DataFrame) -> pd.DataFrame:
    tables = []
    for pack in plan.packs:
        scans = read_table(plan.layout.output(plan.job("split", experiment, pack.name)), ["video_id", "shots"])
        shots = pa.Table.from_struct_array(pc.list_flatten(scans["shots"]).combine_chunks()).to_pandas()
        shots["video_id"] = scans["video_id"].take(pc.list_parent_indices(scans["shots"])).to_pandas()
        tables.append(shots[~shots["video_id"].isin(pack.retired)])
    readable = videos.loc[videos["status"] == "ok", ["video_id", "source"]]
    return readable.merge(pd.concat(tables)).sort_values(ORDER, ignore_index=True)
