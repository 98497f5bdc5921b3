from reelsift.stages.entry import run_job
from reelsift.stages.split import split

run_job("split", split)
