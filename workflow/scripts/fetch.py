from pathlib import Path

from reelsift.stages import fetch
from reelsift.storage.layout import Layout
from reelsift.workflow.script import running

with running(snakemake) as job:
    fetch.run(job.params.model, Layout(Path(job.params.configuration.out)), note=job.output("note"))
