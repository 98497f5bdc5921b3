from reelsift.stages.entry import run_job
from reelsift.stages.cut import cut

run_job("cut", cut)
