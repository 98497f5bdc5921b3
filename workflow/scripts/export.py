from reelsift.stages.entry import run_job
from reelsift.stages.export import export

run_job("export", export)
