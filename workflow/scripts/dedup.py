from reelsift.stages import dedup
from reelsift.workflow.script import running

with running(snakemake) as job:
    dedup.run(job.packs, job.experiments, job.threads, removals_file=job.output("removals"))
