from reelsift.stages.entry import run_job
from reelsift.stages.fetch import fetch

run_job("fetch", fetch)
