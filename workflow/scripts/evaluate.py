from reelsift.stages.entry import run_job
from reelsift.stages.evaluate import evaluate

run_job("evaluate", evaluate)
