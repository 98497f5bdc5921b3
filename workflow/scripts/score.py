from reelsift.stages import score
from reelsift.workflow.script import running

with running(snakemake) as job:
    score.run(
        job.input("scans"),
        job.input("frames"),
        job.measure_context(),
        clips_file=job.output("clips"),
        traces_file=job.output("traces"),
    )
