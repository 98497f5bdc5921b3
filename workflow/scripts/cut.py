import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # Videos run side by side, so its threads would only spin.

from reelsift.export.store import Store
from reelsift.stages import cut
from reelsift.workflow.script import running

with running(snakemake) as job:
    cut.run(
        job.input("orders"),
        job.inputs("scans"),
        job.inputs("refetched"),
        job.roster,
        Store.of(job.layout, job.settings.export),
        job.experiments,
        job.threads,
        receipt=job.output("receipt"),
    )
    job.release_downloads(job.refetched_videos())
