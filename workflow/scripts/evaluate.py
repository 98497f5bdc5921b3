from pathlib import Path

from reelsift.stages import evaluate
from reelsift.workflow.script import running

with running(snakemake) as job:
    [experiment] = job.experiments
    evaluate.run(
        job.input("summary").parent,
        job.layout.export(experiment.name),
        experiment,
        Path(snakemake.log[0]),
        metrics_file=job.output("metrics"),
    )
