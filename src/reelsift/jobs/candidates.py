"""Reads what the stages stored about a set of packs, as one experiment sees it."""

from dataclasses import replace

import pandas as pd
import pyarrow as pa

from reelsift.jobs.decided import with_decisions
from reelsift.measures.measure import Measure
from reelsift.measures.registry import measures_of
from reelsift.planning import fingerprints
from reelsift.planning.plan import Pack, Plan
from reelsift.records import Video
from reelsift.selection.bounds import VIDEO_COLUMNS, table_columns
from reelsift.selection.measured import apply_measure
from reelsift.selection.review import ANSWER_TYPES, apply_review
from reelsift.selection.rules import apply_rules, cap_reviews
from reelsift.selection.videos import video_filter_reason
from reelsift.sources.metadata import SPAN_KEY, SourceRow, given_captions, given_values
from reelsift.storage.journal import read_journals
from reelsift.storage.rows import read_rows
from reelsift.storage.scans import read_videos
from reelsift.storage.tables import read_table


def videos_of(plan: Plan, experiment: str, pack: Pack) -> list[Video]:
    """The pack's videos that are sources of this run, with the bounds applied to what the decode found."""
    bounds, retired = plan.variants[experiment].videos, set(pack.retired)
    videos = []
    for video in read_videos(plan.layout.output(plan.job("split", experiment, pack.name))):
        if video.video_id not in retired:
            reason = video.status != "failed" and video_filter_reason(video, bounds)
            videos.append(replace(video, status="filtered", reason=reason) if reason else video)
    return videos


def rows_of(plan: Plan, pack: Pack) -> list[SourceRow]:
    return read_rows(plan.layout.rows(pack.rows)) if pack.rows else []


def measured_clips(plan: Plan, experiment: str, packs: list[Pack], reference: bool = False) -> pd.DataFrame:
    """The candidates of the sources or, with `reference`, of the reference videos."""
    tables, named = [], table_columns(plan.variants[experiment])
    for pack in packs:
        split, score = (plan.job(stage, experiment, pack.name) for stage in ("split", "score"))
        ids = (
            pack.reference if reference else [v.video_id for v in videos_of(plan, experiment, pack) if v.status == "ok"]
        )
        clips = read_table(plan.layout.output(score)).to_pandas(types_mapper=_keep_lists)
        videos = read_table(plan.layout.output(split), ["video_id", "source", *VIDEO_COLUMNS]).to_pandas()
        clips = clips[clips["video_id"].isin(ids)].merge(videos.dropna().astype({"width": int, "height": int}))
        clips = clips.merge(given_captions(rows := rows_of(plan, pack)), how="left")
        if named:
            clips = clips.merge(given_values(rows, named), how="left", on=SPAN_KEY)
        files = {"frames_file": plan.layout.output(split, "frames"), "traces_file": plan.layout.output(score, "traces")}
        tables.append(clips.assign(**{column: str(path) for column, path in files.items()}))
    return pd.concat(tables, ignore_index=True)


def _keep_lists(kind: pa.DataType) -> pd.ArrowDtype | None:
    return pd.ArrowDtype(kind) if pa.types.is_list(kind) else None  # Otherwise every row gets an array of its own.


def journalled(plan: Plan, model: str, packs: list[Pack], columns: list[str]) -> list[pa.Table]:
    names = {name for pack in packs for name in (pack.gpu_pack, *pack.earlier)}
    return list(read_journals([plan.layout.journal(model, name) for name in names], ["frames_key", *columns]))


def answers(plan: Plan, model: str, packs: list[Pack], columns: list[str], keep: str = "first") -> pd.DataFrame:
    """Indexed by `frames_key`."""
    tables = journalled(plan, model, packs, columns)
    found = pa.concat_tables(tables).to_pandas() if tables else pd.DataFrame(columns=["frames_key", *columns])
    return found.drop_duplicates("frames_key", keep=keep).set_index("frames_key")


def answers_to(plan: Plan, packs: list[Pack], measure: Measure) -> pd.DataFrame:
    return answers(
        plan, measure.journal, packs, [*measure.columns, "unreadable"], "first" if measure.is_kept else "last"
    )


def ruled_clips(plan: Plan, experiment: str, packs: list[Pack]) -> pd.DataFrame:
    settings = plan.variants[experiment]
    clips = apply_rules(measured_clips(plan, experiment, packs), settings)
    for measure in measures_of(settings, "measure"):
        clips = apply_measure(clips, measure, answers_to(plan, packs, measure), settings)
    return cap_reviews(clips, settings)


def reviewed_clips(plan: Plan, experiment: str, packs: list[Pack]) -> pd.DataFrame:
    settings = plan.variants[experiment]
    given = answers(plan, fingerprints.reviewer(settings), packs, list(ANSWER_TYPES))
    return with_decisions(plan, experiment, packs, apply_review(ruled_clips(plan, experiment, packs), given, settings))


def all_reviewed_clips(plan: Plan, experiment: str) -> pd.DataFrame:
    """A GPU pack at a time, so that each is judged on the very answers that its model jobs saw."""
    return pd.concat([reviewed_clips(plan, experiment, packs) for packs in plan.gpu_packs.values()], ignore_index=True)
