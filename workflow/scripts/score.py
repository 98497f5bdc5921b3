from reelsift.stages.entry import run_job
from reelsift.stages.score import score

run_job("score", score)
