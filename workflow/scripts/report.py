from reelsift.stages import report
from reelsift.workflow.script import running

with running(snakemake, notes_cost=False) as job:
    report.run(
        job.results(),
        job.params.configuration,
        job.params.decisions_on_other_videos,
        pages=job.outputs("pages"),
        resolved_configs=job.outputs("resolved"),
    )
