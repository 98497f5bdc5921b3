from reelsift.stages import embed
from reelsift.workflow.script import running

with running(snakemake) as job:
    embed.run(job.packs, job.experiments, job.measure_context(), receipt=job.output("receipt"))
