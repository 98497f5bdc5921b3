from reelsift.stages.entry import run_job
from reelsift.stages.ffprobe import ffprobe

run_job("ffprobe", ffprobe)
