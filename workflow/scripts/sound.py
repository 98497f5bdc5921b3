from reelsift.stages.entry import run_job
from reelsift.stages.sound import sound

run_job("sound", sound)
