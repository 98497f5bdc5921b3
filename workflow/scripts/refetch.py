from reelsift.stages.entry import run_job
from reelsift.stages.refetch import refetch

run_job("refetch", refetch)
