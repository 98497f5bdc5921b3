"""dedup: removes duplicates among all the clips that are still going on."""

from collections import defaultdict
from importlib import metadata
from pathlib import Path

import pandas as pd

from reelsift.config.settings import Settings
from reelsift.errors import ReelsiftError
from reelsift.models.journal_names import embed_journal
from reelsift.models.vectors import vectors_of
from reelsift.selection.candidates import Candidates, candidates_by_gpu_pack
from reelsift.selection.gates import gate_of_dedup
from reelsift.stages import embed, measure, review, score
from reelsift.stages.stage import Experiment, Resources, Scope, Stage, Workload
from reelsift.storage.packs import PackFiles, all_journals
from reelsift.storage.tables import is_whole_table, write_frame

GPU_FROM_CLIPS = 2_000_000


def _resources(workload: Workload) -> Resources:
    on_gpu = workload.clips >= GPU_FROM_CLIPS and any(metadata.distributions(name="faiss-gpu"))
    return Resources(
        threads=workload.cluster.gpu_threads if on_gpu else workload.cluster.cpu_threads,
        mem_mb=2000 + workload.clips // 250,
        minutes=15 + workload.clips * len(workload.experiments) / 3e4,
        gpu=on_gpu,
        local_cores="all",
    )


def _comparison(settings: Settings) -> object:
    """What decides whether two clips are duplicates."""
    return settings.dedup.model_dump(exclude={"reference"}), settings.embed.enabled and embed_journal(settings)


STAGE = Stage(
    name="dedup",
    version=3,
    scope=Scope.RUN,
    follows=(score.STAGE, measure.STAGE, review.STAGE, embed.STAGE),
    depends_on=lambda settings: (vars(gate_of_dedup(settings)), _comparison(settings), settings.caps.selected),
    # One job compares each pair once for all these experiments. In a large run, jobs side by side are quicker.
    shared_by=lambda experiment: (experiment.fingerprints["score"], _comparison(experiment.settings)),
    most_shared_bytes=200e9,
    resources=_resources,
    ending="parquet",
    is_whole=lambda removals, layout: is_whole_table(removals),
)


def run(packs: list[PackFiles], experiments: list[Experiment], threads: int, *, removals_file: Path) -> None:
    write_frame(removals_file, removals_of(packs, experiments, threads))


def removals_of(packs: list[PackFiles], experiments: list[Experiment], threads: int) -> pd.DataFrame:
    """The clips that go, for each `selection` (an experiment's fingerprint), `with_people`'s decisions and without."""
    from reelsift.dedup.groups import Matcher  # Loading FAISS is left to the job.
    from reelsift.dedup.memory import ComparisonMemory
    from reelsift.dedup.table import make_matcher
    from reelsift.selection.removals import entrants, removals

    selections = {experiment.fingerprints["dedup"]: experiment.settings for experiment in experiments}
    sides = (True, False) if any(pack.roster.decisions for pack in packs) else (True,)
    tables = defaultdict(list)
    for candidates in candidates_by_gpu_pack(packs):
        _check_reference_videos(candidates)
        for selection, settings in selections.items():
            for with_people in sides:
                tables[selection, with_people].append(entrants(candidates, settings, with_people))

    shared, memory = experiments[0].settings, ComparisonMemory()

    def matcher_of(clips: pd.DataFrame, unwanted: int) -> Matcher:
        vectors = vectors_of(shared, all_journals(packs), clips["frames_key"]) if shared.embed.enabled else None
        return memory.around(make_matcher(clips, vectors, unwanted, shared.dedup, threads), clips["clip_id"])

    found = []
    # The one with most clips goes first, since its search spares the others most of theirs.
    for selection, with_people in sorted(tables, key=lambda key: -sum(map(len, tables[key]))):
        removed = removals(pd.concat(tables.pop((selection, with_people))), selections[selection], matcher_of)
        for side in (with_people,) if len(sides) == 2 else (True, False):
            found.append(removed.assign(selection=selection, with_people=side))
    return pd.concat(found).astype({"selection": "str", "with_people": bool})


def _check_reference_videos(candidates: Candidates) -> None:
    for video in candidates.reference_videos:
        if video.status != "ok":
            raise ReelsiftError(
                f"the reference video {video.source} cannot be used ({video.reason}), so its matches would stay in; "
                "mend it, or take it out of dedup.reference"
            )
