"""What a job asks of the scheduler: its stage's own estimate, grown with each try and fitted to the machine."""

import math
from collections.abc import Callable
from dataclasses import replace

from reelsift.stages import score
from reelsift.stages.stage import Resources, Scope, Workload
from reelsift.storage.tables import count_rows, is_whole_table
from reelsift.workflow.plan import Job, Plan
from reelsift.workflow.redo import is_done


class ResourceEstimates:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._clips: dict[Job, int] = {}
        self._estimates: dict[tuple[Job, bool], Resources] = {}

    def of(self, job: Job, attempt: int, is_ready: Callable[[], bool]) -> Resources:
        """Until the job `is_ready`, with all its inputs there, this is a guess that only a dry run shows."""
        state = job, (job, True) in self._estimates or is_ready()
        if state not in self._estimates:
            self._estimates[state] = job.stage.resources(self._workload(*state))
        first = self._estimates[state]
        minutes = min(math.ceil(first.minutes) * 2 ** (attempt - 1), self._plan.settings.cluster.max_minutes)
        return replace(first, mem_mb=first.mem_mb * attempt, minutes=minutes)

    def local_threads(self, resources: Resources, cores: int) -> int:
        share = max(min(cores, self._plan.settings.cluster.cpu_threads), cores // len(self._plan.packs))
        return {"one": 1, "share": share, "all": cores}[resources.local_cores]

    def _workload(self, job: Job, is_ready: bool) -> Workload:
        plan = self._plan
        (owner, experiments), packs = plan.owner_of(job.key), plan.packs_named(job.video)
        workload = Workload(
            experiments=[experiment.settings for experiment in experiments],
            videos=sum(pack.videos for pack in packs),
            size_bytes=sum(pack.size_bytes for pack in packs),
            is_remote=packs[0].is_remote,
            has_unreviewed_clips=any(pack.has_unreviewed_clips for pack in packs),
        )
        if not is_ready:
            return workload
        name = experiments[0].name
        if job.stage in owner.assigns:
            assigned = plan.assignment(plan.job(owner, name)).get(job.stage.name, {}).get(job.video, {})
            workload = replace(workload, assigned=assigned)
        elif job.stage.scope is Scope.CPU_PACK:
            earlier = (plan.job(stage, name, job.video) for stage in job.stage.follows)
            return replace(workload, inputs=[plan.output(other) for other in earlier if is_done(plan, other)])
        return replace(workload, clips=sum(map(self._count_clips, plan.jobs(score.STAGE, [name], job.video))))

    def _count_clips(self, job: Job) -> int:
        """From the table's footer."""
        if job not in self._clips and is_whole_table(self._plan.output(job)):
            self._clips[job] = count_rows(self._plan.output(job))
        return self._clips.get(job, 0)
