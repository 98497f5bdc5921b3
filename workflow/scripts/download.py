from reelsift.stages.download import download
from reelsift.stages.entry import run_job

run_job("download", download)
