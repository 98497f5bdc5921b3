from reelsift.stages import refetch
from reelsift.workflow.script import running

with running(snakemake) as job:
    refetch.run(job.input("wanted"), job.download_folder(), videos_file=job.output("videos"))
