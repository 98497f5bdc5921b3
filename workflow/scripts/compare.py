from reelsift.stages import compare
from reelsift.workflow.script import running

with running(snakemake, notes_cost=False) as job:
    compare.run(
        job.results(), job.inputs("metrics"), page=job.output("page"), csv=job.output("csv"), latex=job.output("latex")
    )
