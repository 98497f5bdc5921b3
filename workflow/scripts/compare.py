from reelsift.stages.entry import run_job
from reelsift.stages.compare import compare

run_job("compare", compare)
