from reelsift.stages.cut import cut
from reelsift.stages.entry import run_job

run_job("cut", cut)
