"""sound: the audio and the subtitles of the clips that dedup left."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from reelsift.measures.context import MeasureContext
from reelsift.measures.registry import measures_of
from reelsift.selection.candidates import Candidates
from reelsift.selection.final import Removed
from reelsift.selection.steps import Step, View, steps
from reelsift.stages.assignments import read_shares
from reelsift.stages.model_jobs import is_whole_receipt, resources_for_measures, take_steps, write_receipt
from reelsift.stages.refetch import at_hand, fetch_subtitles
from reelsift.stages.stage import Experiment, Resources, Scope, Stage, Workload
from reelsift.storage.packs import PackFiles


def _resources(workload: Workload) -> Resources:
    measures = [measure for settings in workload.experiments for measure in measures_of(settings, "sound")]
    return resources_for_measures(workload, measures, workload.assigned.get("clips", 0))


STAGE = Stage(name="sound", scope=Scope.CPU_PACK, resources=_resources, is_whole=is_whole_receipt)


def run(
    pack: PackFiles,
    removals_file: Path,
    refetched_files: list[Path],
    experiments: list[Experiment],
    context: MeasureContext,
    *,
    receipt: Path,
) -> None:
    candidates = Candidates([pack])
    views = survivors(candidates, read_shares([removals_file]), experiments)
    videos = at_hand(pack.videos(pack.roster.sources), refetched_files)
    context.videos = {video.video_id: video for video in videos}

    def with_subtitles_fetched() -> Iterator[Step]:
        for step in steps(candidates, "sound", views, are_taken=True):
            if not refetched_files:  # Otherwise that job has brought them, from a host with internet.
                fetch_subtitles(subtitle_urls(step), pack.layout)
            yield step

    measures = [measure for e in experiments for measure in measures_of(e.settings, "sound")]
    unanswered = take_steps(with_subtitles_fetched(), measures, candidates, context, receipt)
    write_receipt(receipt, candidates, (measure.journal for measure in measures), unanswered)


def survivors(candidates: Candidates, removals: pd.DataFrame, experiments: list[Experiment]) -> list[View]:
    """Each experiment's clips after dedup. The machine's verdict is kept beside a person's, so both get a view."""
    views = []
    for experiment in experiments:
        removed = Removed.among(removals, experiment.fingerprints["dedup"])
        has_two_sides = candidates.decisions or not removed.with_people.index.equals(removed.by_machine.index)
        for with_people in (True, False) if has_two_sides else (True,):
            clips = candidates.deduplicated(experiment.settings, removed.of(with_people), with_people)
            views.append((experiment.settings, clips))
    return views


def subtitle_urls(step: Step) -> set[str]:
    return set(step.pending["subtitle_url"].dropna()) if step.measure.name == "subtitles" else set()
