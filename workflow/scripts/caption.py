from reelsift.stages.caption import caption
from reelsift.stages.entry import run_job

run_job("caption", caption)
