"""What the stages of the optional measures share: the walk through them, each gated by those before it."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from reelsift.config.settings import Settings
from reelsift.content.measure import Measure
from reelsift.content.registry import measures_of
from reelsift.planning.plan import Pack, Plan
from reelsift.stages import candidates
from reelsift.storage.layout import Job
from reelsift.storage.tables import read_table
from reelsift.verdicts.content import apply_measure, keys_wanted
from reelsift.verdicts.rules import apply_rules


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
    packs, names = plan.packs_of(job), plan.experiments_of(job)
    tables = {name: _entering(plan, name, packs, job.stage) for name in names}
    turns = [(measure, name) for name in names for measure in measures_of(plan.variants[name], job.stage)]
    asked: dict[str, set[str]] = {}
    for measure, name in sorted(turns, key=lambda turn: (turn[0].rank, turn[0].name, turn[0].journal)):
        settings, clips = plan.variants[name], tables[name]
        wanted = clips.assign(key=keys_wanted(clips, measure, settings))
        left = not_in_journal(
            plan, packs, measure, wanted[~wanted["key"].isin(asked.setdefault(measure.journal, set()))]
        )
        asked[measure.journal].update(left["key"])
        if len(left):
            yield Step(measure, settings, clips, left)
        tables[name] = apply_measure(clips, measure, candidates.answers_to(plan, packs, measure), settings, has_run)


def not_in_journal(plan: Plan, packs: list[Pack], measure: Measure, clips: pd.DataFrame) -> pd.DataFrame:
    clips = clips.dropna(subset="key").drop_duplicates("key")
    answered = candidates.answers(plan, measure.journal, packs, []).index if measure.is_kept else []
    return clips[~clips["key"].isin(answered)]


def workload(plan: Plan, job: Job) -> Workload:
    """At most this, since what one measure rejects is not known before it has run."""
    left = list(steps(plan, job, has_run=False))
    if not left:
        return Workload()
    # A later measure may have nothing to ask only because it waits for an earlier one's answer.
    every = (m for name in plan.experiments_of(job) for m in measures_of(plan.variants[name], job.stage))
    measures = {measure.journal: measure for measure in every if measure.rank >= left[0].measure.rank}.values()
    if job.stage == "measure":
        measures = {step.measure.journal: step.measure for step in left}.values()
    return Workload(
        max(len(step.unanswered) for step in left) * sum(measure.seconds for measure in measures),
        any(measure.weights for measure in measures),
        any(measure.server and measure.server.starts_server for measure in measures),
        any(not measure.server for measure in measures),
    )


def with_removals(clips: pd.DataFrame, removed: pd.DataFrame) -> pd.DataFrame:
    """`removed` is dedup's table, indexed by `clip_id`."""
    removed = removed.reindex(clips["clip_id"]).set_axis(clips.index)
    return clips.assign(
        verdict=removed["verdict"].fillna(clips["verdict"]),
        reason=removed["reason"].fillna(clips["reason"]),
        duplicate_of=removed["duplicate_of"],
    )


def with_source_stamps(plan: Plan, experiment: str, packs: list[Pack], clips: pd.DataFrame) -> pd.DataFrame:
    videos = (video for pack in packs for video in candidates.videos_of(plan, experiment, pack))
    stamps = {video.video_id: f"{video.size_bytes}-{video.mtime_ns}" for video in videos}
    return clips.assign(source_stamp=clips["video_id"].map(stamps))


def _entering(plan: Plan, experiment: str, packs: list[Pack], stage: str) -> pd.DataFrame:
    settings = plan.variants[experiment]
    if stage == "measure":
        return apply_rules(candidates.measured_clips(plan, experiment, packs), settings)
    removed = read_table(plan.layout.output(plan.job("dedup", experiment))).to_pandas().set_index("clip_id")
    clips = with_removals(candidates.reviewed_clips(plan, experiment, packs), removed)
    if heard := measures_of(settings, "sound"):
        clips = with_source_stamps(plan, experiment, packs, clips)
    for measure in heard if stage == "caption" else []:
        clips = apply_measure(clips, measure, candidates.answers_to(plan, packs, measure), settings)
    return clips
