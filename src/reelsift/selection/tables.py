"""The tables that a run leaves: of videos, of shots and of clips, and the decisions that found no clip."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from reelsift.config.settings import Settings
from reelsift.measures.basic import COLUMNS
from reelsift.records import Video
from reelsift.selection.bounds import SPAN_COLUMNS, VIDEO_COLUMNS
from reelsift.selection.decisions.decision import Decision
from reelsift.selection.final import Outcome, optional_columns
from reelsift.selection.review import ANSWER_TYPES
from reelsift.selection.source_metadata import METADATA_COLUMNS, with_source_metadata
from reelsift.storage.packs import PackFiles
from reelsift.storage.scans import VIDEO_SCHEMA
from reelsift.storage.tables import printable, read_table

CLIP_COLUMNS = [
    "clip_id", "video_id", "source", *SPAN_COLUMNS, *VIDEO_COLUMNS, *COLUMNS, "rule_score", *ANSWER_TYPES,
    "final_score", "verdict", "reason", "duplicate_of", "machine_verdict", "machine_reason", "human_verdict",
]  # fmt: skip
PRIVATE_VIDEO_COLUMNS = ["mtime_ns", "stream_index", "mirrored", "copy", "spans"]
ORDER = ["source", "video_id", "start_frame"]


@dataclass(frozen=True)
class FinalTables:
    videos: pd.DataFrame
    shots: pd.DataFrame
    clips: pd.DataFrame  # With working columns too.
    clip_columns: list[str]  # Those of clips.parquet.
    extra_columns: list[str]  # Those among them that come from the user's own tables.


def final_tables(outcome: Outcome, packs: Sequence[PackFiles], settings: Settings) -> FinalTables:
    clips = outcome.clips.sort_values(ORDER, ignore_index=True)
    columns = [*CLIP_COLUMNS, *optional_columns(settings), "caption_is_edited"]
    videos = _videos(outcome.videos, clips, settings)
    shots = _shots(packs, videos)
    videos, clips, extras = with_source_metadata(packs, videos, clips, columns, settings.score.bounds)
    return FinalTables(videos, shots, clips, [*columns, *METADATA_COLUMNS, *extras], extras)


def unmatched_decisions(
    outcome: Outcome, packs: Sequence[PackFiles], of_other_videos: Iterable[Decision]
) -> pd.DataFrame:
    """People's decisions that bear on no clip of this run, each with the cause."""
    causes = dict.fromkeys(of_other_videos, "its footage is not among the sources")
    concerned = outcome.clips[outcome.clips["video_id"].isin(list(outcome.decisions))]
    spans = {key: own[["start_frame", "end_frame"]].to_numpy() for key, own in concerned.groupby("video_id")}
    current = {decision for own in outcome.decisions.values() for decision in own}
    for decision in (Decision(**row) for pack in packs for row in pack.roster.decisions):
        (start, end), own = decision.span, spans.get(decision.video_id)
        if decision not in current:
            causes[decision] = "its video was not read, or has another length now"
        elif own is None or not ((own[:, 0] < end) & (own[:, 1] > start)).any():
            causes[decision] = "no clip has these frames"
    words = {True: "accept", False: "reject", None: ""}
    rows = [(d.clip_id, words[d.accepted], d.caption or "", cause) for d, cause in causes.items()]
    return pd.DataFrame(sorted(rows), columns=["clip_id", "decision", "new_caption", "reason"], dtype="str")


def _videos(records: list[Video], clips: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    rows = [vars(video) | {"source": printable(video.source)} for video in records]
    whole_numbers = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}
    videos = pa.Table.from_pylist(rows, VIDEO_SCHEMA).to_pandas(types_mapper=whole_numbers.get)
    videos = videos.sort_values(ORDER[:2], ignore_index=True).drop(columns=PRIVATE_VIDEO_COLUMNS)
    for column, counted in ("clips", clips), ("selected_clips", clips[clips["verdict"] == "selected"]):
        videos[column] = counted["video_id"].value_counts().reindex(videos["video_id"], fill_value=0).to_numpy()

    none_selected = "no clip: none of its " + videos["clips"].astype("str") + " candidates was selected"
    no_clip = none_selected.mask(videos["clips"] == 0, f"no clip: no shot lasts {settings.clips.min_seconds:g} s")
    with_earlier_note = no_clip.where(videos["reason"] == "", videos["reason"] + "; " + no_clip)
    gave_none = (videos["status"] == "ok") & (videos["selected_clips"] == 0)
    return videos.assign(reason=videos["reason"].mask(gave_none, with_earlier_note))


def _shots(packs: Sequence[PackFiles], videos: pd.DataFrame) -> pd.DataFrame:
    tables = []
    for pack in packs:
        scans = read_table(pack.scans, ["video_id", "shots"])
        shots = pa.Table.from_struct_array(pc.list_flatten(scans["shots"]).combine_chunks()).to_pandas()
        shots["video_id"] = scans["video_id"].take(pc.list_parent_indices(scans["shots"])).to_pandas()
        tables.append(shots[shots["video_id"].isin(pack.roster.sources)])
    readable = videos.loc[videos["status"] == "ok", ["video_id", "source"]]
    return readable.merge(pd.concat(tables)).sort_values(ORDER, ignore_index=True)
