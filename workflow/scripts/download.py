from reelsift.stages import download
from reelsift.workflow.script import running

with running(snakemake) as job:
    download.run(job.params.pack_file, job.roster, job.download_folder(), videos_file=job.output("videos"))
