import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Videos run side by side, so its threads would only spin.

from reelsift.stages import split
from reelsift.workflow.script import running

with running(snakemake) as job:
    with_clips = split.run(
        job.input("probed"),
        job.roster,
        [experiment.settings for experiment in job.experiments],
        job.threads,
        scans_file=job.output("scans"),
        frames_file=job.output("frames"),
    )
    if all(path.exists() for path in job.params.all_splits):
        job.release_downloads(with_clips)
