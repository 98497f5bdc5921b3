from reelsift.export.store import Store
from reelsift.stages import assign_captions, assign_cuts
from reelsift.workflow.script import running

with running(snakemake) as job:
    outputs = {"index": job.output("index"), "shares": job.output("shares")}
    if selections := job.inputs("selections"):
        assign_cuts.run(job.packs, selections, Store.of(job.layout, job.settings.export), job.experiments, **outputs)
    else:
        assign_captions.run(job.packs, job.inputs("removals"), job.experiments, **outputs)
