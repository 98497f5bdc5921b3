"""What the stages of the optional measures share: the walk through them, each gated by those before it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from reelsift.config.settings import Settings
from reelsift.jobs import candidates
from reelsift.jobs.cuts import shortened_clips
from reelsift.jobs.weights import measures_in
from reelsift.measures.captions import caption
from reelsift.measures.measure import Measure
from reelsift.measures.registry import STAGES, measures_of
from reelsift.planning.plan import Pack, Plan
from reelsift.selection.measured import apply_measure, keys_wanted
from reelsift.selection.rules import apply_rules
from reelsift.storage.layout import Job
from reelsift.storage.tables import read_table

MEASURING = (*STAGES, "recaption")


@dataclass(frozen=True)
class Step:
    measure: Measure
    settings: Settings
    clips: pd.DataFrame  # All the candidates.
    unanswered: pd.DataFrame  # One clip for each `key`.


@dataclass(frozen=True)
class Workload:
    seconds: float = 0
    loads_model: bool = False
    starts_server: bool = False
    computes: bool = False  # Otherwise it only waits for a server elsewhere.


def steps(plan: Plan, job: Job, has_run: bool) -> Iterator[Step]:
    """What is journalled during a step gates the next. The experiments take turns, so that they share a model."""
    if job.stage == "recaption":
        yield from _recaption_steps(plan, job)
        return
    packs, asked = plan.packs_of(job), defaultdict[str, set[str]](set)
    # The machine's own verdict is kept beside a person's, so both have to be seen through.
    sides = [False, True] if plan.decisions and job.stage != "measure" else [False]
    views = [(name, is_unaided) for name in plan.experiments_of(job) for is_unaided in sides]
    tables = {view: _entering(plan, *view, packs, job.stage) for view in views}
    turns = [(measure, view) for view in views for measure in measures_of(plan.variants[view[0]], job.stage)]
    for measure, view in sorted(turns, key=lambda turn: (turn[0].rank, turn[0].name, turn[0].journal)):
        settings, clips = plan.variants[view[0]], tables[view]
        wanted = clips.assign(key=keys_wanted(clips, measure, settings))
        left = _not_in_journal(plan, packs, measure, wanted[~wanted["key"].isin(asked[measure.journal])])
        asked[measure.journal].update(left["key"])
        if len(left):
            yield Step(measure, settings, clips, left)
        tables[view] = apply_measure(clips, measure, candidates.answers_to(plan, packs, measure), settings, has_run)


def _recaption_steps(plan: Plan, job: Job) -> Iterator[Step]:
    settings, clips = plan.settings_of(job), shortened_clips(plan, job)
    if len(left := _not_in_journal(plan, plan.packs_of(job), measure := caption(settings), clips)):
        yield Step(measure, settings, clips, left)


def _not_in_journal(plan: Plan, packs: list[Pack], measure: Measure, clips: pd.DataFrame) -> pd.DataFrame:
    clips = clips.dropna(subset="key").drop_duplicates("key")
    answered = candidates.answers(plan, measure.journal, packs, []).index if measure.is_kept else []
    return clips[~clips["key"].isin(answered)]


def workload(plan: Plan, job: Job) -> Workload:
    """At most this, since what one measure rejects is not known before it has run."""
    left = list(steps(plan, job, has_run=False))
    if not left:
        return Workload()
    # A later measure may have nothing to ask only because it waits for an earlier one's answer.
    measures = {m.journal: m for m in measures_in(plan, job) if m.rank >= left[0].measure.rank}.values()
    if job.stage in ("measure", "recaption"):
        measures = {step.measure.journal: step.measure for step in left}.values()
    return Workload(
        max(len(step.unanswered) for step in left) * sum(measure.seconds for measure in measures),
        any(measure.weights for measure in measures),
        any(measure.server and measure.server.starts_server for measure in measures),
        any(not measure.server for measure in measures),
    )


def removed_by_dedup(plan: Plan, experiment: str, is_unaided: bool) -> pd.DataFrame:
    return read_table(plan.layout.output(plan.job("dedup", experiment), "machine" if is_unaided else None)).to_pandas()


def with_removals(clips: pd.DataFrame, removed: pd.DataFrame) -> pd.DataFrame:
    """`removed` is dedup's table, indexed by `clip_id`."""
    removed = removed.reindex(clips["clip_id"]).set_axis(clips.index)
    return clips.assign(
        verdict=removed["verdict"].fillna(clips["verdict"]),
        reason=removed["reason"].fillna(clips["reason"]),
        duplicate_of=removed["duplicate_of"],
    )


def with_sound_sources(plan: Plan, experiment: str, packs: list[Pack], clips: pd.DataFrame) -> pd.DataFrame:
    videos = (video for pack in packs for video in candidates.videos_of(plan, experiment, pack))
    stamps = {video.video_id: f"{video.size_bytes}-{video.mtime_ns}-{video.checksum}" for video in videos}
    said = (row for pack in packs for row in reversed(candidates.rows_of(plan, pack)))
    urls = {row["video_id"]: urls for row in said if (urls := row.get("facts", {}).get("subtitle_urls"))}
    return clips.assign(source_stamp=clips["video_id"].map(stamps), subtitle_urls=clips["video_id"].map(urls))


def _entering(plan: Plan, experiment: str, is_unaided: bool, packs: list[Pack], stage: str) -> pd.DataFrame:
    settings = plan.variants[experiment]
    if stage == "measure":
        return apply_rules(candidates.measured_clips(plan, experiment, packs), settings)
    removed = removed_by_dedup(plan, experiment, is_unaided).set_index("clip_id")
    clips = with_removals(candidates.reviewed_clips(plan.unaided if is_unaided else plan, experiment, packs), removed)
    if heard := measures_of(settings, "sound"):
        clips = with_sound_sources(plan, experiment, packs, clips)
    for measure in heard if stage == "caption" else []:
        clips = apply_measure(clips, measure, candidates.answers_to(plan, packs, measure), settings)
    return clips
