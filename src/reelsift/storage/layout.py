"""Where everything lies in a results folder."""

from dataclasses import dataclass
from pathlib import Path

from reelsift.storage.files import fingerprint

TABLES = (
    "selected_clips.csv", "review_required.csv", "failed_videos.csv", "videos.parquet", "shots.parquet",
    "clips.parquet", "summary.json",
)  # fmt: skip
PAGES = {
    "overview": "report.html",
    **{stage: f"reports/{stage}.html" for stage in ("probe", "split", "score", "review", "dedup", "select")},
}
COMPARISON = ("reports/comparison.html", "comparison.csv", "comparison.tex")
RESOLVED_CONFIG = "resolved_config.yaml"
ENDINGS = {"split": "parquet", "score": "parquet", "dedup": "parquet", "cut": "parquet"}


@dataclass(frozen=True)
class Job:
    stage: str
    settings: str  # The fingerprint of all that the result depends on.
    video: str  # The name of a pack, or of the experiment for the stages that run once.


@dataclass(frozen=True)
class Layout:
    out: Path

    @property
    def work(self) -> Path:
        return self.out / "work"

    @property
    def logs(self) -> Path:
        return self.out / "logs"

    @property
    def decisions(self) -> Path:
        return self.out / "decisions"

    @property
    def catalog(self) -> Path:
        return self.work / "catalog"

    @property
    def plans(self) -> Path:
        return self.work / "plans"

    @property
    def archive(self) -> Path:
        return self.work / "archive"

    def rows(self, name: str) -> Path:
        """What the sources say about a pack's videos."""
        return self.work / "rows" / f"{name}.json"

    def locations(self, pack: str) -> Path:
        """The addresses that hold secrets. Only their owner can read them."""
        return self.work / "locations" / f"{pack}.json"

    @property
    def downloads(self) -> Path:
        """A folder for each pack whose sources are still to be read."""
        return self.work / "downloads"

    @property
    def kept(self) -> Path:
        """Sources that a later stage will probably want again."""
        return self.downloads / "kept"

    @property
    def sources(self) -> Path:
        """Those that the user keeps."""
        return self.out / "sources"

    def subtitles(self, url: str) -> Path:
        return self.work / "subtitles" / fingerprint(url)

    @property
    def heartbeat(self) -> Path:
        """Touched while any job but a download is running."""
        return self.work / "heartbeat"

    @property
    def latest_run(self) -> Path:
        return self.work / "latest.json"

    def output(self, job: Job, ending: str | None = None) -> Path:
        """With `ending`: another file of the same job."""
        return self.work / job.stage / job.settings / f"{job.video}.{ending or ENDINGS.get(job.stage, 'json')}"

    def journal(self, model: str, pack: str) -> Path:
        return self.work / "journals" / model / pack

    def results(self, experiment: str) -> Path:
        return self.out / "experiments" / experiment if experiment else self.out

    def export(self, experiment: str) -> Path:
        return self.results(experiment) / "export"

    def stamp(self, experiment: str) -> Path:
        """Says which settings an experiment's tables were made with."""
        return Layout(self.work / "published").results(experiment) / "stamp.json"

    @property
    def snapshot(self) -> Path:
        return self.out / "partial"

    @property
    def own_folders(self) -> list[Path]:
        made = [self.out / name for name in ("experiments", "export", "reports")]
        return [self.work, self.logs, self.snapshot, self.sources, self.decisions, *made]
