from reelsift.stages.dedup import dedup
from reelsift.stages.entry import run_job

run_job("dedup", dedup)
