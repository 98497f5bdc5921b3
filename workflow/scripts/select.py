from reelsift.stages import select
from reelsift.workflow.script import running

with running(snakemake, notes_cost=False) as job:
    select.run(
        job.packs,
        job.input("removals"),
        job.experiments[0],
        job.params.facts,
        job.params.stamp,
        files=select.TableFiles.named(snakemake.output),
        stamp_file=job.output("stamp"),
    )
