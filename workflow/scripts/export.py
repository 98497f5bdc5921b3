from reelsift.export.store import Store
from reelsift.stages import export
from reelsift.workflow.script import running

with running(snakemake) as job:
    inputs = export.ExportInputs(
        clips=job.input("selection"),
        videos=job.input("videos"),
        summary=job.input("summary"),
        stamp=job.input("stamp"),
        shares=job.input("orders"),
        cut_receipts=job.inputs("cuts"),
    )
    store = Store.of(job.layout, job.settings.export)
    export.run(inputs, job.packs, store, job.experiments[0], job.wildcards.export, receipt=job.output("receipt"))
