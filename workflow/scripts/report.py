from reelsift.stages.entry import run_job
from reelsift.stages.report import report

run_job("report", report)
