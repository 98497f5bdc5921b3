"""Where everything lies in a results folder."""

from dataclasses import dataclass
from pathlib import Path

from reelsift.storage.files import fingerprint

TABLES = (
    "selected_clips.csv", "review_required.csv", "failed_videos.csv", "videos.parquet", "shots.parquet",
    "clips.parquet", "unmatched_decisions.csv", "summary.json",
)  # fmt: skip
PAGES = {
    "overview": "report.html",
    **{stage: f"reports/{stage}.html" for stage in ("probe", "split", "score", "review", "dedup", "select")},
}
COMPARISON = ("reports/comparison.html", "comparison.csv", "comparison.tex")
RESOLVED_CONFIG = "resolved_config.yaml"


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

    def pack(self, name: str) -> Path:
        return self.catalog / f"{name}.json"

    @property
    def plans(self) -> Path:
        return self.work / "plans"

    @property
    def archive(self) -> Path:
        return self.work / "archive"

    def rows(self, name: str) -> Path:
        """What the sources say about a pack's videos."""
        return self.work / "rows" / f"{name}.json"

    def roster(self, name: str) -> Path:
        return self.work / "rosters" / f"{name}.json"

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
    def used_slurm(self) -> Path:
        """Exists once a run has submitted jobs, which may outlive it."""
        return self.work / "used-slurm"

    @property
    def closing_lines(self) -> Path:
        """What `reelsift run` prints at the end. The workflow writes it, since it knows the plan."""
        return self.work / "closing-lines.txt"

    @property
    def latest_run(self) -> Path:
        return self.work / "latest.json"

    def fetch_note(self, model_key: str) -> Path:
        """Says where the rule `fetch` put a model."""
        return self.work / "fetch" / model_key / "model.json"

    @property
    def weights(self) -> Path:
        """For the model files that have no cache of their own."""
        return self.work / "weights"

    @property
    def journals(self) -> Path:
        return self.work / "journals"

    @property
    def known_videos(self) -> Path:
        """Which footage has which id. People's decisions depend on it, so it lies outside work/."""
        return self.out / "known_videos.json"

    @property
    def known_models(self) -> Path:
        """Which language model wrote which journals. It cannot be made again, so it lies outside work/."""
        return self.out / "known_models.json"

    def results(self, experiment: str) -> Path:
        return self.out / "experiments" / experiment if experiment else self.out

    def export(self, experiment: str) -> Path:
        return self.results(experiment) / "export"

    def set_aside(self, experiment: str) -> Path:
        """For the files of an export that were found changed, and were replaced."""
        return self.results(experiment) / "export-set-aside"

    def stamp(self, experiment: str) -> Path:
        """Says which settings an experiment's tables were made with."""
        return Layout(self.work / "published").results(experiment) / "stamp.json"

    @property
    def snapshot(self) -> Path:
        return self.out / "partial"

    @property
    def own_folders(self) -> list[Path]:
        made = [self.out / name for name in ("experiments", "export", "export-set-aside", "reports")]
        return [self.work, self.logs, self.snapshot, self.sources, self.decisions, *made]
