"""caption: words about the clips that dedup left, and the measures that need those words or the clips' sound."""

from pathlib import Path

from reelsift.measures.context import MeasureContext
from reelsift.measures.registry import journals_of, measures_of, models_of
from reelsift.selection.candidates import Candidates
from reelsift.selection.steps import View, steps, with_answers
from reelsift.stages.assignments import read_shares
from reelsift.stages.model_jobs import is_whole_receipt, resources_for_measures, take_steps, write_receipt
from reelsift.stages.sound import survivors
from reelsift.stages.stage import Experiment, Resources, Scope, Stage, Workload
from reelsift.storage.packs import PackFiles


def _resources(workload: Workload) -> Resources:
    # A later measure may have nothing to do only because it waits for an earlier one's answer.
    measures = (measure for settings in workload.experiments for measure in measures_of(settings, "caption"))
    left = [measure for measure in measures if measure.rank >= workload.assigned.get("first_rank", 0)]
    return resources_for_measures(workload, left, workload.assigned.get("clips", 0))


STAGE = Stage(
    name="caption",
    scope=Scope.GPU_PACK,
    models=lambda settings: models_of(settings, "caption"),
    resources=_resources,
    is_whole=is_whole_receipt,
)


def run(
    packs: list[PackFiles],
    removals_files: list[Path],
    experiments: list[Experiment],
    context: MeasureContext,
    *,
    receipt: Path,
) -> None:
    candidates = Candidates(packs)
    views = with_sound(candidates, survivors(candidates, read_shares(removals_files), experiments), has_run=True)
    measures = [measure for e in experiments for measure in measures_of(e.settings, "caption")]
    unanswered = take_steps(steps(candidates, "caption", views, are_taken=True), measures, candidates, context, receipt)
    journals = (journal for e in experiments for journal in journals_of(e.settings, "sound", "caption"))
    write_receipt(receipt, candidates, journals, unanswered)


def with_sound(candidates: Candidates, views: list[View], has_run: bool) -> list[View]:
    return [(settings, with_answers(candidates, "sound", settings, clips, has_run)) for settings, clips in views]
