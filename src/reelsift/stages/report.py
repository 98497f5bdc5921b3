"""report: the page of each experiment. It comes last, so it is also what fails a run that could read nothing."""

from reelsift.config.load import MAIN
from reelsift.errors import ReelsiftError
from reelsift.planning.plan import Plan
from reelsift.results.report import write_report
from reelsift.storage.files import read_json
from reelsift.storage.layout import Job


def report(plan: Plan, job: Job, threads: int) -> None:
    counts = read_json(plan.layout.out / "summary.json")["counts"]
    if counts["videos_failed"] == counts["videos"]:
        raise ReelsiftError(f"every video failed; the causes are in {plan.layout.out / 'failed_videos.csv'}")
    for name in plan.variants:
        write_report(plan.layout.results(name), list(plan.settings.experiments) if name == MAIN else [])
