"""assign, after dedup: finds the packs in which a surviving clip still lacks its sound, its caption or the like."""

from pathlib import Path

import pandas as pd

from reelsift.config.settings import Settings
from reelsift.measures.registry import journals_of, measures_of
from reelsift.selection.candidates import Candidates, candidates_by_gpu_pack
from reelsift.selection.steps import Step, steps
from reelsift.stages import caption, dedup, refetch, sound
from reelsift.stages.assignments import AssignmentWriter, gpu_wildcard, is_whole_assignment, read_shares
from reelsift.stages.stage import Experiment, Resources, Scope, Stage
from reelsift.storage.packs import PackFiles


def _late_settings(settings: Settings) -> object:
    columns = {column for measure in measures_of(settings, "sound", "caption") for column in measure.columns}
    bounds = {column: bound.model_dump() for column, bound in settings.score.bounds.items() if column in columns}
    keep = {column: values for column, values in settings.content.keep.items() if column in columns}
    return journals_of(settings, "sound", "caption"), bounds, keep, settings.content.compared_caption


STAGE = Stage(
    name="assign_captions",
    rule="assign",
    scope=Scope.RUN,
    follows=(dedup.STAGE,),
    is_on=lambda settings: measures_of(settings, "sound", "caption"),
    depends_on=_late_settings,
    shared_by=lambda experiment: experiment.fingerprints["score"],
    assigns=(refetch.STAGE, sound.STAGE, caption.STAGE),
    resources=lambda workload: Resources(mem_mb=2000 + workload.clips // 1000, minutes=10 + workload.clips / 5e4),
    is_whole=is_whole_assignment,
)


def run(
    packs: list[PackFiles], removals_files: list[Path], experiments: list[Experiment], *, index: Path, shares: Path
) -> None:
    writer, removals = AssignmentWriter(index, shares), read_shares(removals_files)
    removals_by_video = removals.groupby(removals["clip_id"].str.replace(r"(_\d+){2}$", "", regex=True)).indices
    journals = {journal for e in experiments for journal in journals_of(e.settings, "sound", "caption")}
    for candidates in candidates_by_gpu_pack(packs):
        own = {
            pack.roster.pack: removals.take(
                [row for key in pack.roster.sources for row in removals_by_video.get(key, ())]
            )
            for pack in candidates.packs
        }
        writer.journals |= candidates.journals.sizes(journals)
        views = sound.survivors(candidates, pd.concat(own.values()), experiments)
        sound_steps = list(steps(candidates, "sound", views, are_taken=False))
        caption_steps = list(
            steps(candidates, "caption", caption.with_sound(candidates, views, False), are_taken=False)
        )
        _assign_sound(writer, candidates, sound_steps)
        # What there is to ask about a clip's sound shows only once that has been taken.
        waiting = caption_steps + sound_steps if any(measures_of(e.settings, "caption") for e in experiments) else []
        if waiting:
            first_rank = 0 if sound_steps else caption_steps[0].measure.rank
            clips = max(len(step.pending) for step in waiting)
            writer.add_job("caption", gpu_wildcard(candidates.journals.gpu_pack), clips=clips, first_rank=first_rank)
        for pack, rows in own.items() if waiting or sound_steps else ():
            writer.add_share(pack, rows)
    writer.finish()


def _assign_sound(writer: AssignmentWriter, candidates: Candidates, sound_steps: list[Step]) -> None:
    for pack in candidates.packs if sound_steps else ():
        own = [step.among(pack.roster.sources) for step in sound_steps]
        if not (clips := max(len(step.pending) for step in own)):
            continue
        writer.add_job("sound", pack.roster.pack, clips=clips)
        to_hear = {key for step in own if step.measure.name == "sound" for key in step.pending["video_id"]}
        remote = [video for video in pack.videos(pack.roster.sources) if video.copy]
        videos = [video for video in remote if video.has_audio and video.video_id in to_hear]
        urls = {url for step in own for url in sound.subtitle_urls(step)}
        if videos or (remote and urls):
            writer.add_refetch(pack.roster.pack, videos, urls)
