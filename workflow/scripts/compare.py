from reelsift.stages.compare import compare
from reelsift.stages.entry import run_job

run_job("compare", compare)
