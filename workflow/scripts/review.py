from reelsift.stages import review
from reelsift.workflow.script import running

with running(snakemake) as job:
    review.run(job.packs, job.experiments, job.measure_context(), receipt=job.output("receipt"))
