from reelsift.stages.embed import embed
from reelsift.stages.entry import run_job

run_job("embed", embed)
