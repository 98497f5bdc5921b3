"""Runs the optional measures of one job, with one model in memory at a time."""

import gc
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from reelsift.errors import ReelsiftError
from reelsift.jobs import candidates
from reelsift.jobs.asking import keep_answers, record_done, with_progress
from reelsift.jobs.downloads import at_hand
from reelsift.jobs.measuring import Step, steps
from reelsift.jobs.vectors import FrameVectors
from reelsift.jobs.weights import measures_in, server_path, weights_path
from reelsift.measures.measure import Loaded, ModelFiles
from reelsift.models.request import LanguageModel
from reelsift.planning.plan import Plan
from reelsift.records import Video
from reelsift.storage.layout import Job


def take_measures(plan: Plan, job: Job, threads: int) -> None:
    asked = left = 0
    with Workbench(plan, job, threads) as bench:
        for step in steps(plan, job, has_run=True):
            asked, left = asked + len(step.unanswered), left + bench.take(step)
    record_done(plan, job, asked, left)


class Workbench(ExitStack):
    def __init__(self, plan: Plan, job: Job, threads: int) -> None:
        super().__init__()
        self._plan, self._job, self.threads = plan, job, threads
        self._held: dict[object, Any] = {}

    def take(self, step: Step) -> int:
        """Returns how many clips got no reply."""
        measure, self._step, self.clips = step.measure, step, step.clips
        packs = self._plan.packs_of(self._job)
        self.folder = self._plan.layout.journal(measure.journal, packs[0].gpu_pack)
        print(f"{measure.name}: {len(step.unanswered):,} to measure", flush=True)
        identity = self.language_model().identity if measure.server else ", ".join(map(self._identity, measure.weights))
        replies = with_progress(self._plan, self._job, measure.run(self, step.unanswered), self._shares(step))
        faults = keep_answers(self.folder, identity, measure.columns, replies, from_server=bool(measure.server))
        if measure.server and faults and not candidates.journalled(self._plan, measure.journal, packs, []):
            raise ReelsiftError(f"the server gave {measure.name} for no clip: {faults[-1]}")
        return len(faults)

    def _shares(self, step: Step) -> Iterable[float]:
        """Of the job, with each measure weighted by its rough cost."""
        ranked = {m.journal: m for m in (step.measure, *measures_in(self._plan, self._job))}.values()
        before = sum(m.seconds for m in ranked if m.rank < step.measure.rank)
        own = np.linspace(before, before + step.measure.seconds, len(step.unanswered), endpoint=False)
        return own / sum(m.seconds for m in ranked)

    def path(self, weights: ModelFiles) -> str:
        return weights_path(self._plan, self._job, weights)

    def loaded(self, name: object, load: Callable[[], Loaded]) -> Loaded:
        if name not in self._held:
            self.close()  # Ends a server.
            self._held.clear()
            gc.collect()
            self._held[name] = load()
        return self._held[name]

    def language_model(self) -> LanguageModel:
        if server := self._step.measure.server:
            from reelsift.models.backends import open_chat

            name = server.model_dump_json()
            return self.loaded(name, lambda: open_chat(server, server_path(self._plan, self._job, server), self))
        from reelsift.models.captioner import Captioner

        (weights,) = self._step.measure.weights
        return self.loaded(weights, lambda: Captioner(self.path(weights), self._identity(weights), self.threads))

    def vectors(self) -> FrameVectors:
        (weights,), settings = self._step.measure.weights, self._step.settings
        return self.loaded(
            ("vectors", weights),
            lambda: FrameVectors(self._plan, settings, self._job, self.path(weights), self.threads),
        )

    def videos(self, video_ids: Iterable[str]) -> list[Video]:
        return [self._videos[video_id] for video_id in video_ids]

    def at_hand(self, videos: list[Video]) -> list[Video]:
        return at_hand(self._plan, self._job, videos)

    def subtitle_file(self, url: str) -> Path:
        return self._plan.layout.subtitles(url)

    @cached_property
    def _videos(self) -> dict[str, Video]:
        experiment, packs = self._plan.experiments_of(self._job)[0], self._plan.packs_of(self._job)
        return {video.video_id: video for pack in packs for video in candidates.videos_of(self._plan, experiment, pack)}

    def _identity(self, weights: ModelFiles) -> str:
        return f"{weights.name.partition('@')[0]}@{weights.sha256 or Path(self.path(weights)).name}"
