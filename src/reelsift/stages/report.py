"""report: the pages of each experiment. It comes last, so it is also what fails a run that could read nothing."""

from reelsift.errors import ReelsiftError
from reelsift.planning.plan import Plan
from reelsift.reports.ablations.resolved import write_resolved
from reelsift.reports.results import Results
from reelsift.reports.thumbnails import Thumbnails
from reelsift.reports.write import write_report
from reelsift.storage.files import read_json
from reelsift.storage.layout import Job


def report(plan: Plan, job: Job, threads: int) -> None:
    counts = read_json(plan.layout.out / "summary.json")["counts"]
    if counts["videos_failed"] == counts["videos"]:
        raise ReelsiftError(f"every video failed; the causes are in {plan.layout.out / 'failed_videos.csv'}")
    thumbnails = Thumbnails(plan)
    for name in plan.variants:
        write_report(Results(plan, name, plan.layout.results(name)), thumbnails)
    write_resolved(plan)
