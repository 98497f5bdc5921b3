"""A small finished run with every verdict in it, for the tests of reports, human review and ablations."""

import shutil
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from reelsift.config.experiments import merged
from reelsift.selection.decisions.decision import Decision
from reelsift.selection.decisions.log import LogWriter
from reelsift.storage.tables import read_table, write_table
from tests.support.chat_server import ChatServer
from tests.support.runs import curate, read

MARKUP = "</script></textarea><img src=x id=injected onerror=alert(1)>\"'&amp;"
NAME = "=<img src=x id=injected onerror=alert(1)>.mp4"
SHORT = {"split": {"detector": "fixed"}, "clips": {"min_seconds": 0.3, "target_seconds": 0.5, "max_seconds": 1}}


def answer(number):
    score = (95, 80, 72, 40, 88)[number % 5]
    return {"accepted": score > 50, "confidence": 0.5 if number % 4 == 1 else 0.9, "score": score, "reason": MARKUP}


@dataclass
class Run:
    videos: Path
    out: Path
    server: ChatServer
    last_changes: dict = field(default_factory=dict)

    def config(self, **changes):
        score = {"min_score": 60, "weights": {"sharpness": 1000}}  # It spreads the scores widely.
        return merged({**SHORT, "review": self.server.settings(), "score": score}, changes)

    def again(self, *options, pages=False, **changes):
        """Returns the stages that had to run."""
        self.last_changes = changes
        return {job.stage for job in curate([self.videos], self.out, *options, pages=pages, **self.config(**changes))}

    def clips(self, experiment=None):
        return read(self.out / "experiments" / experiment if experiment else self.out).set_index("clip_id")

    def having(self, verdict):
        return list(self.clips().query("verdict == @verdict").index)

    def decide(self, clip_id, accepted=None, **more):
        LogWriter(self.out / "decisions").append(Decision(clip_id, accepted, **more))

    def publish(self):
        """Has the pages made from the tables as they are."""
        self.again("--allowed-rules", "report", "compare", "all", pages=True, **self.last_changes)

    def add_texts(self, text):
        table = read_table(self.out / "clips.parquet")
        for name, value in {"title": text, "caption": text, "licence": text, "tags": text}.items():
            table = table.select([c for c in table.column_names if c != name])
            table = table.append_column(name, pa.array([value] * len(table)))
        write_table(self.out / "clips.parquet", table)

    def copied_to(self, out):
        shutil.copytree(self.out, out)
        return Run(self.videos, out, self.server)


@contextmanager
def finished_run(folder, demo):
    (videos := folder / "videos").mkdir()
    for name, source in {"bikes.mp4": "bikes", NAME: "carphone_pristine", "again.mp4": "carphone_pristine"}.items():
        shutil.copy(demo[source], videos / name)
    (videos / "empty.mp4").touch()
    with ChatServer() as server:
        server.script = answer
        run = Run(videos, folder / "out", server)
        run.again()
        yield run
