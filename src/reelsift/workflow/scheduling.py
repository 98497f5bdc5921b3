"""The threads and resources of the rules, as functions that Snakemake calls for each job."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from reelsift.stages import fetch
from reelsift.stages.stage import Resources
from reelsift.workflow.flow import Flow, Wildcards
from reelsift.workflow.launch import DOWNLOADERS
from reelsift.workflow.plan import Job
from reelsift.workflow.resources import ResourceEstimates
from reelsift.workflow.slurm import USUAL_PARTITIONS, gpu_request

Value = int | str | None
Resource = Callable[..., Value]


class Scheduling:
    def __init__(self, flow: Flow) -> None:
        self._flow, self._cluster = flow, flow.settings.cluster
        self.transfers_on_submit_host = self._cluster.transfer_partition is None

    def threads(self, rule: str) -> Resource:
        def count(resources: Resources) -> int:
            on_cluster = self._flow.plan.on_cluster
            if resources.downloads and (self.transfers_on_submit_host or not on_cluster):
                return 0  # It may be waiting for a split, which must not wait for its core.
            return (
                resources.threads if on_cluster else self._estimates.local_threads(resources, self._flow.session.cores)
            )

        return self._from_estimate(rule, count)

    def memory(self, rule: str) -> Resource:
        return self._from_estimate(rule, lambda resources: resources.mem_mb)

    def minutes(self, rule: str) -> Resource:
        return self._from_estimate(rule, lambda resources: int(resources.minutes))

    def gpus(self, rule: str) -> Resource:
        """One for a job that runs a model itself, and none for one that has a server elsewhere or nothing to do."""
        return self._from_estimate(
            rule, lambda resources: gpu_request(self._cluster.gpu_type)[0] if resources.gpu else None
        )

    def site(self, rule: str, transfers: bool = False) -> dict[str, Resource | str]:
        """Where a job runs and who pays: as `cluster` says, or else as the profile's `default-resources` do."""
        cluster, profile_default = self._cluster, self._flow.session.profile_default
        has_gpu = self._from_estimate(rule, lambda resources: resources.gpu)
        cpu_partition = (transfers and cluster.transfer_partition) or cluster.cpu_partition

        def partition(wildcards: Wildcards, **job: Any) -> Value:
            on_gpu = bool(has_gpu(wildcards, job["input"], job["attempt"]))
            configured = cluster.gpu_partition if on_gpu else cpu_partition
            return configured or profile_default("slurm_partition", wildcards, **job) or USUAL_PARTITIONS[on_gpu]

        def gpu_model(wildcards: Wildcards, **job: Any) -> Value:
            if not has_gpu(wildcards, job["input"], job["attempt"]):
                return None  # The plugin takes a model for a wish to have one.
            return (
                gpu_request(cluster.gpu_type)[1] if cluster.gpu_type else profile_default("gpu_model", wildcards, **job)
            )

        site: dict[str, Resource | str] = {"slurm_partition": partition, "gpu_model": gpu_model}
        if isinstance(gpu_request(cluster.gpu_type)[0], str):
            # Inside the job, the plugin wants a plain number, and looks for it here first.
            site["gpus"] = self._from_estimate(rule, lambda resources: 1 if resources.gpu else None)
        if cluster.account:
            site["slurm_account"] = cluster.account
        if transfers:
            site[DOWNLOADERS] = self._from_estimate(rule, lambda resources: 1 if resources.downloads else None)
        return site

    @cached_property
    def _estimates(self) -> ResourceEstimates:
        return ResourceEstimates(self._flow.plan)

    def _from_estimate(self, rule: str, value_of: Callable[[Resources], Value]) -> Resource:
        flow = self._flow

        def resource(wildcards: Wildcards, input: Any, attempt: int) -> Value:
            if rule == fetch.STAGE.name:  # Its jobs belong to no experiment and no pack.
                return value_of(fetch.RESOURCES)
            key, video = flow.job_of(wildcards)
            job = Job(flow.stage_of(rule, key), key, video)

            def is_ready() -> bool:
                return all(Path(path).exists() for path in input)

            return value_of(self._estimates.of(job, attempt, is_ready))

        return resource
