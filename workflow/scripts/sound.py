from reelsift.stages import sound
from reelsift.workflow.script import running

with running(snakemake) as job:
    sound.run(
        job.packs[0],
        job.input("removals"),
        job.inputs("refetched"),
        job.experiments,
        job.measure_context(),
        receipt=job.output("receipt"),
    )
    job.release_downloads(job.refetched_videos())
