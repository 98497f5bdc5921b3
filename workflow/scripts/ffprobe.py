from reelsift.stages import ffprobe
from reelsift.workflow.script import running

with running(snakemake) as job:
    ffprobe.run(job.input("videos"), job.roster, job.settings, job.threads, probed_file=job.output("probed"))
