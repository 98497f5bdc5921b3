from reelsift.export.store import Store
from reelsift.stages import recaption
from reelsift.workflow.script import running

with running(snakemake) as job:
    recaption.run(
        job.packs,
        job.inputs("orders"),
        Store.of(job.layout, job.settings.export),
        job.experiments,
        job.measure_context(),
        receipt=job.output("receipt"),
    )
