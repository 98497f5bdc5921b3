"""compare: the page and the table that set the experiments side by side."""

from reelsift.planning.plan import Plan
from reelsift.reports.ablations.comparison import write_comparison
from reelsift.storage.layout import Job


def compare(plan: Plan, job: Job, threads: int) -> None:
    write_comparison(plan)
