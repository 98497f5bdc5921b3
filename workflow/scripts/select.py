from reelsift.stages.entry import run_job
from reelsift.stages.select import select

run_job("select", select)
