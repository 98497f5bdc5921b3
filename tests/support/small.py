"""A project of tiny generated videos with a scripted model, run by the real command or by Snakemake."""

import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from reelsift.config.experiments import merged
from reelsift.selection.decisions.decision import Decision
from reelsift.selection.decisions.log import LogWriter
from tests.support.chat_server import ChatServer
from tests.support.media import ffmpeg
from tests.support.runs import call, config_file, curate, read

SETTINGS = {
    "split": {"detector": "fixed", "frame_size": 128},
    "clips": {"target_seconds": 2},
    "score": {"min_score": 0, "reject": dict.fromkeys(["blurred", "static", "shaking"])},
    "caption": {"enabled": True},
    "export": {"formats": ["folder"], "speed": "ultrafast", "splits": {"validation": 0.4}},
}


def footage(path, seed):
    """Four seconds, which give two clips. No two seeds, and no two clips, look alike."""
    path.parent.mkdir(parents=True, exist_ok=True)
    cells = f"life=s=16x12:r=10:seed={seed}:ratio=0.4:rule=B36/S125,scale=128:96:flags=bicubic"
    return ffmpeg(f"-f lavfi -i {cells} -t 4 -preset ultrafast -pix_fmt yuv420p", path)


def answer_by_picture(server):
    """Has the server's texts depend on the frames alone, so that asking again gives the same."""

    def script(number):
        pictures = json.dumps(server.questions[number]["messages"][0]["content"][0])
        text = f"Footage {hashlib.sha256(pictures.encode()).hexdigest()[:8]}."
        return server.fill_in(number, caption=text, caption_short=text)

    server.script = script


@dataclass
class Project:
    folder: Path
    server: ChatServer
    settings: dict = field(default_factory=dict)

    @property
    def videos(self):
        return self.folder / "videos"

    @property
    def out(self):
        return self.folder / "results"

    def add(self, **seeds):
        for name, seed in seeds.items():
            footage(self.videos / f"{name}.mp4", seed)

    def config(self, **changes):
        return merged(merged(SETTINGS | {"review": self.server.settings()}, self.settings), changes)

    def command(self, *words, sources=("videos",), succeeds=True, **changes):
        """Runs `reelsift run`, and returns what it printed."""
        config = config_file(self.folder / "config.yaml", sources, "results", **self.config(**changes))
        return call("reelsift", "run", "--config", config, *words, cwd=self.folder, succeeds=succeeds)

    def run(self, *options, pages=False, patch=None, **changes):
        """Runs Snakemake, and returns its jobs."""
        return curate([self.videos], self.out, *options, pages=pages, patch=patch, **self.config(**changes))

    def clips(self):
        return read(self.out).set_index("clip_id")

    def manifest(self):
        return pd.read_parquet(self.out / "export/manifest.parquet").set_index("clip_id")

    def exported(self, with_card=False):
        """The digest of each file of the export. The card, which names the thresholds, is left out unless asked for."""
        files = (path for path in (self.out / "export").rglob("[!.]*") if path.is_file())
        files = (path for path in files if with_card or path.name != "README.md")
        return {str(path.relative_to(self.out)): hashlib.sha256(path.read_bytes()).hexdigest() for path in files}

    def decide(self, clip_id, accepted=None, **more):
        LogWriter(self.out / "decisions").append(Decision(clip_id, accepted, **more))

    def costly_work(self):
        """Changes whenever a video is decoded, a clip is encoded or the model is asked."""
        decodes = sorted(path.read_text() for path in self.out.glob("work/split/*/*.cost"))
        encodes = sorted(path.read_text() for path in self.out.glob("work/cut/*/*.cost"))
        return decodes, encodes, len(self.server.questions)
