"""measure: the optional measures of the stored frames, for the clips that the rules let through."""

from pathlib import Path

from reelsift.measures.context import MeasureContext
from reelsift.measures.registry import measures_of, models_of
from reelsift.selection.candidates import Candidates
from reelsift.selection.gates import gate_of_measures
from reelsift.selection.rules import apply_rules
from reelsift.selection.steps import steps
from reelsift.stages import score
from reelsift.stages.model_jobs import GatedStage, is_whole_receipt, resources_for_measures, take_steps, write_receipt
from reelsift.stages.stage import Experiment, Resources, Scope, Workload
from reelsift.storage.packs import PackFiles


def _resources(workload: Workload) -> Resources:
    measures = [measure for settings in workload.experiments for measure in measures_of(settings, "measure")]
    return resources_for_measures(workload, measures, workload.clips)


STAGE = GatedStage(
    name="measure",
    scope=Scope.GPU_PACK,
    follows=(score.STAGE,),
    is_on=lambda settings: measures_of(settings, "measure"),
    gate=gate_of_measures,
    depends_on=lambda settings: vars(gate_of_measures(settings)),
    shared_by=lambda experiment: experiment.fingerprints["score"],
    models=lambda settings: models_of(settings, "measure"),
    resources=_resources,
    is_whole=is_whole_receipt,
)


def run(packs: list[PackFiles], experiments: list[Experiment], context: MeasureContext, *, receipt: Path) -> None:
    candidates = Candidates(packs)
    views = [(e.settings, apply_rules(candidates.measured(e.settings), e.settings)) for e in experiments]
    measures = [measure for e in experiments for measure in measures_of(e.settings, "measure")]
    unanswered = take_steps(steps(candidates, "measure", views, are_taken=True), measures, candidates, context, receipt)
    reach = STAGE.reach(experiments, (pack.roster for pack in packs))
    write_receipt(receipt, candidates, (measure.journal for measure in measures), unanswered, reach)
