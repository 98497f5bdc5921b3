from reelsift.stages import measure
from reelsift.workflow.script import running

with running(snakemake) as job:
    measure.run(job.packs, job.experiments, job.measure_context(), receipt=job.output("receipt"))
