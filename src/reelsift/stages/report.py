"""report: the pages of each experiment. It comes last, so it is also what fails a run that could read nothing."""

from pathlib import Path

from reelsift.config.settings import Settings
from reelsift.errors import ReelsiftError
from reelsift.models.batches import batched
from reelsift.reports.resolved_config import write_resolved_configs
from reelsift.reports.results import Results
from reelsift.reports.thumbnails import Thumbnails
from reelsift.reports.write import write_report
from reelsift.selection.decisions.decision import Decision
from reelsift.stages import select
from reelsift.stages.stage import Resources, Scope, Stage, Workload
from reelsift.storage.layout import PAGES


def resources(workload: Workload) -> Resources:
    minutes = 10 + workload.clips * len(workload.experiments) / 1e6
    return Resources(mem_mb=2000 + workload.clips // 150, minutes=minutes)


STAGE = Stage(
    name="report",
    scope=Scope.RUN,
    follows=(select.STAGE,),
    shared_by=lambda experiment: "all experiments",
    has_output=False,
    resources=resources,
)


def run(
    all_results: list[Results],
    configuration: Settings,
    decisions_on_other_videos: list[Decision],
    *,
    pages: list[Path],
    resolved_configs: list[Path],
) -> None:
    """The lists go through the experiments in turn, the configuration itself first."""
    main = all_results[0]
    if main.summary["counts"]["videos_failed"] == main.summary["counts"]["videos"]:
        raise ReelsiftError(f"every video failed; the causes are in {main.folder.resolve() / 'failed_videos.csv'}")
    summaries = [results.summary for results in all_results]
    decisions = [Decision(**row) for pack in main.packs for row in pack.roster.decisions] + decisions_on_other_videos
    write_resolved_configs(configuration, summaries, decisions, resolved_configs)
    thumbnails = Thumbnails()
    for results, own_pages in zip(all_results, batched(pages, len(PAGES)), strict=True):
        write_report(results, thumbnails, dict(zip(PAGES, own_pages, strict=True)))
        results.forget_tables()
