from reelsift.stages.entry import run_job
from reelsift.stages.measure import measure

run_job("measure", measure)
