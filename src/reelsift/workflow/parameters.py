"""The parameters of the rules. They all come from the frozen plan.

Snakemake does not track a parameter whose function takes `output`. None needs tracking, since a result's path
carries all that it depends on; tracked, a new partition or folder name would have everything done again.
"""

from pathlib import Path
from typing import Any

from reelsift.config.settings import Settings
from reelsift.measures.registry import measures_of
from reelsift.models.hub import Fetchable
from reelsift.selection.decisions.decision import Decision
from reelsift.stages import assign_captions, assign_cuts, split
from reelsift.stages.select import RunFacts
from reelsift.stages.stage import Experiment
from reelsift.workflow.facts import run_facts
from reelsift.workflow.flow import Flow, Wildcards
from reelsift.workflow.stages import STAGES


class Parameters:
    def __init__(self, flow: Flow) -> None:
        self._flow = flow

    def experiments(self, wildcards: Wildcards, output: Any) -> list[Experiment]:
        """Those that share the job, each with its settings."""
        return self._flow.experiments_of(self._flow.job_of(wildcards)[0])

    def rosters(self, wildcards: Wildcards, output: Any) -> list[Path]:
        """Of the job's packs. Like the pack files, they are written before the DAG, which a dry run does not do."""
        plan = self._flow.plan
        return [plan.layout.roster(pack.roster) for pack in plan.packs_named(self._flow.job_of(wildcards)[1])]

    def pack_file(self, wildcards: Wildcards, output: Any) -> Path:
        return self._flow.plan.layout.pack(wildcards.video)

    def model(self, wildcards: Wildcards, output: Any) -> Fetchable:
        experiments = self._flow.plan.experiments.values()
        stages = [
            (stage, e)
            for e in experiments
            for name in e.fingerprints
            for stage in (STAGES[name], *STAGES[name].assigns)
        ]
        return next(model for stage, e in stages for model in stage.models(e.settings) if model.key == wildcards.fetch)

    def all_splits(self, wildcards: Wildcards, output: Any) -> list[Path]:
        """The outputs of every split of this pack. They share its downloads, which the last to finish deletes."""
        plan = self._flow.plan
        return [plan.output(job) for job in plan.jobs(split.STAGE, video=wildcards.video)]

    def is_read_again(self, wildcards: Wildcards, output: Any) -> bool:
        """Whether a later job may want to open this one's sources too."""
        plan, key = self._flow.plan, self._flow.job_of(wildcards)[0]
        hears = any(measures_of(experiment.settings, "sound") for experiment in plan.experiments.values())
        readers = [*(plan.jobs(assign_captions.STAGE) if hears else []), *plan.jobs(assign_cuts.STAGE)]
        return bool(readers) and readers[-1].key != key

    def facts(self, wildcards: Wildcards, output: Any) -> RunFacts:
        return run_facts(self._flow.plan, self.experiments(wildcards, output)[0].name)

    def stamp(self, wildcards: Wildcards) -> str:
        """This one is tracked: the tables have fixed names."""
        return self._flow.plan.stamp_of(self.experiments(wildcards, None)[0].name)

    def configuration(self, wildcards: Wildcards, output: Any) -> Settings:
        return self._flow.plan.settings

    def decisions_on_other_videos(self, wildcards: Wildcards, output: Any) -> list[Decision]:
        return self._flow.plan.decisions_on_other_videos
