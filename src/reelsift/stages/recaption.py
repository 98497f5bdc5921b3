"""recaption: captions of their own for the exported files that show much less than their clip."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from reelsift.export.orders import captions_again, shortened_clips
from reelsift.export.store import Store
from reelsift.measures.captions import caption
from reelsift.measures.context import MeasureContext
from reelsift.selection.candidates import Candidates
from reelsift.selection.steps import Step, unanswered
from reelsift.stages.assignments import read_shares
from reelsift.stages.model_jobs import is_whole_receipt, resources_for_measures, take_steps, write_receipt
from reelsift.stages.stage import Experiment, Resources, Scope, Stage, Workload
from reelsift.storage.packs import PackFiles


def _resources(workload: Workload) -> Resources:
    measures = [caption(settings) for settings in workload.experiments if captions_again(settings)]
    return resources_for_measures(workload, measures, workload.assigned.get("clips", 0))


STAGE = Stage(
    name="recaption",
    scope=Scope.GPU_PACK,
    models=lambda settings: caption(settings).models if captions_again(settings) else [],
    resources=_resources,
    is_whole=is_whole_receipt,
)


def run(
    packs: list[PackFiles],
    orders_files: list[Path],
    store: Store,
    experiments: list[Experiment],
    context: MeasureContext,
    *,
    receipt: Path,
) -> None:
    candidates = Candidates(packs)
    measures = [caption(e.settings) for e in experiments if captions_again(e.settings)]
    left = take_steps(
        steps(candidates, read_shares(orders_files), store, experiments), measures, candidates, context, receipt
    )
    write_receipt(receipt, candidates, (measure.journal for measure in measures), left)


def steps(candidates: Candidates, orders: pd.DataFrame, store: Store, experiments: list[Experiment]) -> Iterator[Step]:
    for experiment in (e for e in experiments if captions_again(e.settings)):
        measure = caption(experiment.settings)
        clips = shortened_clips(orders[orders["experiment"] == experiment.name], store, experiment.settings)
        if len(pending := unanswered(candidates, measure, clips)):
            yield Step(measure, experiment.settings, clips, pending)
