"""What every script does around its stage: write to its log, report errors plainly, and note what the job cost."""

import os
import resource
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reelsift.config.settings import Settings
from reelsift.errors import ERROR_PREFIX, ReelsiftError
from reelsift.records import Video
from reelsift.stages.stage import Experiment
from reelsift.storage.files import write_json
from reelsift.storage.layout import Layout
from reelsift.storage.packs import PackFiles, Roster
from reelsift.storage.scans import read_video_list

if TYPE_CHECKING:
    from reelsift.measures.context import MeasureContext
    from reelsift.reports.results import Results
    from reelsift.sources.transfer.folders import DownloadFolder


class ScriptJob:
    """The `snakemake` object of a script, with its files as paths."""

    def __init__(self, snakemake: Any) -> None:
        self._snakemake = snakemake
        self.params, self.wildcards, self.threads = snakemake.params, snakemake.wildcards, max(1, snakemake.threads)
        self.experiments: list[Experiment] = snakemake.params.get("experiments", [])

    @property
    def settings(self) -> Settings:
        """Those of the first experiment. All that share the job agree on what it depends on."""
        return self.experiments[0].settings

    @property
    def layout(self) -> Layout:
        return Layout(Path(self.settings.out))

    def input(self, name: str) -> Path:
        [path] = self.inputs(name)
        return path

    def inputs(self, name: str) -> list[Path]:
        return _as_paths(self._snakemake.input.get(name, []))

    def output(self, name: str) -> Path:
        return Path(self._snakemake.output[name])

    def outputs(self, name: str) -> list[Path]:
        return _as_paths(self._snakemake.output[name])

    @cached_property
    def roster(self) -> Roster:
        [path] = self.params.rosters
        return Roster.load(path)

    @cached_property
    def packs(self) -> list[PackFiles]:
        """From inputs that have a file for each pack, and that once for each way in which the experiments split it."""
        rosters, columns = self.params.rosters, list(self.settings.rule_columns)
        scans, clips = self.inputs("scans"), self.inputs("clips")
        frames, traces, own = self.inputs("frames"), self.inputs("traces"), iter(self.inputs("rule_columns"))
        return [
            PackFiles(
                layout=self.layout,
                roster_file=rosters[place % len(rosters)],
                scans=scans[place],
                clips=clips[place],
                frames=frames[place] if frames else None,
                traces=traces[place] if traces else None,
                rule_columns=dict(zip(columns, own, strict=False)),
            )
            for place in range(len(scans))
        ]

    def measure_context(self) -> "MeasureContext":
        from reelsift.measures.context import MeasureContext

        return MeasureContext(self.layout, self.threads, fetch_notes=self.inputs("models"))

    def download_folder(self) -> "DownloadFolder":
        from reelsift.sources.transfer.folders import DownloadFolder

        return DownloadFolder(
            self.layout, self.settings.download, self.wildcards.video, self.wildcards.get("assign", "")
        )

    def refetched_videos(self) -> list[Video]:
        return [video for path in self.inputs("refetched") for video in read_video_list(path)]

    def release_downloads(self, videos: list[Video]) -> None:
        """For a job that has read its sources. These are kept for a while if a later job may want them."""
        self.download_folder().release(wanted_again=videos if self.params.is_read_again else [])

    def results(self) -> "list[Results]":
        """For each experiment: the tables that lie beside its input `summary`, and the packs that hold its frames."""
        from reelsift.reports.results import Results

        splits = list(dict.fromkeys(experiment.fingerprints["score"] for experiment in self.experiments))
        count, all_results = len(self.params.rosters), []
        for experiment, summary in zip(self.experiments, self.inputs("summary"), strict=True):
            first = count * splits.index(experiment.fingerprints["score"])
            all_results.append(
                Results(
                    experiment=experiment.name,
                    settings=experiment.settings,
                    layout=self.layout,
                    folder=summary.parent,
                    packs=self.packs[first : first + count],
                )
            )
        return all_results


@contextmanager
def running(snakemake: Any, notes_cost: bool = True) -> Iterator[ScriptJob]:
    """The cost goes beside the first output."""
    with Path(snakemake.log[0]).open("w") as log:
        for stream in sys.stdout, sys.stderr:
            os.dup2(log.fileno(), stream.fileno())
    started, cpu_before = time.monotonic(), _cpu_seconds()
    try:
        yield ScriptJob(snakemake)
        if notes_cost:
            _note_cost(Path(snakemake.output[0]), time.monotonic() - started, _cpu_seconds() - cpu_before)
    except (ReelsiftError, OSError) as error:
        sys.exit(f"{ERROR_PREFIX}{snakemake.rule}: {error}")


def _note_cost(output: Path, wall_s: float, cpu_s: float) -> None:
    peak_kb = max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    cost = {"wall_s": wall_s, "cpu_s": cpu_s, "peak_mb": peak_kb // 1024, "ended_ns": time.time_ns()}
    write_json(output.with_suffix(".cost"), cost)


def _cpu_seconds() -> float:
    return sum(os.times()[:4])


def _as_paths(files: Any) -> list[Path]:
    return [Path(files)] if isinstance(files, str) else list(map(Path, files))
