from reelsift.stages import caption
from reelsift.workflow.script import running

with running(snakemake) as job:
    caption.run(
        job.packs, job.inputs("removals"), job.experiments, job.measure_context(), receipt=job.output("receipt")
    )
