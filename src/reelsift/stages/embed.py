"""embed: a vector for every clip that dedup compares."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from reelsift.measures.context import MeasureContext
from reelsift.measures.registry import journals_of
from reelsift.models.backends import BACKENDS, BUILTIN
from reelsift.models.journal_names import embed_journal, review_journal
from reelsift.models.vectors import embedder_files
from reelsift.selection.candidates import Candidates
from reelsift.selection.gates import gate_of_dedup
from reelsift.selection.rules import GOES_ON
from reelsift.stages import measure, review, score
from reelsift.stages.model_jobs import (
    GatedStage,
    count_waiting,
    evenly,
    is_whole_receipt,
    table_memory_mb,
    with_progress,
    write_receipt,
)
from reelsift.stages.stage import Experiment, Resources, Scope, Workload
from reelsift.storage.packs import PackFiles, Roster
from reelsift.video.stored_clip import clips_of

SECONDS_PER_CLIP = 0.05


def _resources(workload: Workload) -> Resources:
    # The built-in reviewer has embedded every clip that it saw.
    is_done_by_review = all(BACKENDS.get(settings.review.backend) is BUILTIN for settings in workload.experiments)
    has_work = workload.clips > 0 and (workload.has_unreviewed_clips or not is_done_by_review)
    return Resources(
        threads=workload.cluster.gpu_threads if has_work else 1,
        mem_mb=table_memory_mb(workload) + BUILTIN.memory_mb,
        minutes=20 + workload.clips * SECONDS_PER_CLIP / 60,
        gpu=has_work,
        local_cores="all",
    )


def _reference_and_judged(roster: Roster) -> Iterator[str]:
    yield from (f"reference {video_id}" for video_id in roster.reference)
    yield from (f"judged {row['clip_id']}" for row in roster.decisions if row["accepted"] is not None)


STAGE = GatedStage(
    name="embed",
    scope=Scope.GPU_PACK,
    follows=(score.STAGE, measure.STAGE, review.STAGE),
    is_on=lambda settings: settings.embed.enabled,
    gate=gate_of_dedup,
    more_subjects=_reference_and_judged,
    depends_on=lambda settings: (vars(gate_of_dedup(settings)), embed_journal(settings)),
    shared_by=lambda experiment: (experiment.fingerprints["score"], embed_journal(experiment.settings)),
    models=lambda settings: [embedder_files(settings)],
    resources=_resources,
    is_whole=is_whole_receipt,
)


def run(packs: list[PackFiles], experiments: list[Experiment], context: MeasureContext, *, receipt: Path) -> None:
    candidates, settings = Candidates(packs), experiments[0].settings
    tables = [candidates.reviewed(experiment.settings) for experiment in experiments]
    # A clip that a person rejected is compared too, so that its copies go with it.
    wanted = [clips[(clips["machine_verdict"] == GOES_ON) | clips["human_verdict"].notna()] for clips in tables]
    clips = pd.concat([*wanted, candidates.reference_clips()]).drop_duplicates("frames_key")
    pending = clips[~clips["frames_key"].isin(candidates.journals.answers(embed_journal(settings), []).index)]
    if len(pending):
        context.settings, context.journals = settings, candidates.journals
        keys = (key for batch, _ in context.vectors().compute(clips_of(pending)) for key in batch)
        embedded = sum(1 for _ in with_progress(receipt, keys, evenly(len(pending))))
        print(f"{embedded:,} clips embedded", flush=True)
    earlier = (name for e in experiments for name in (review_journal(e.settings), *journals_of(e.settings, "measure")))
    reach = STAGE.reach(experiments, (pack.roster for pack in packs))
    write_receipt(receipt, candidates, [embed_journal(settings), *earlier], count_waiting(tables), reach)
