from reelsift.stages.entry import run_job
from reelsift.stages.recaption import recaption

run_job("recaption", recaption)
