from reelsift.stages.entry import run_job
from reelsift.stages.review import review

run_job("review", review)
