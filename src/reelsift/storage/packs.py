"""The files of a pack of videos, as the stages after the decode read them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from reelsift.records import Video
from reelsift.storage.files import read_json
from reelsift.storage.journal import Journals
from reelsift.storage.layout import Layout
from reelsift.storage.rows import read_rows
from reelsift.storage.scans import read_videos


@dataclass(frozen=True, kw_only=True)
class Roster:
    """What one run knows about a pack. A pack never changes, but which of its videos count, and where they lie, do."""

    pack: str
    gpu_pack: str
    earlier_gpu_packs: list[str]  # They held some of these videos before, and their answers still count.
    sources: list[str]  # The ids of the videos that this run curates.
    reference: list[str]  # The ids of the videos whose matches are to be removed.
    rows: str = ""  # Names the file with what tables and the Archive say about the sources.
    decisions: list[dict[str, Any]] = field(default_factory=list)  # Oldest first.
    paths: dict[str, str] = field(default_factory=dict)  # Where each local video lies now.
    released_paths: dict[str, str] = field(default_factory=dict)  # See `KnownVideo.released_path`.
    subtitles: dict[str, list[str]] = field(default_factory=dict)  # The path and version of each video's own file.

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(**read_json(path))

    def located(self, video: Video) -> Video:
        """The video's record with the path that it has now."""
        path = self.paths.get(video.video_id, video.source)
        return video if path == video.source else replace(video, source=path)


@dataclass(frozen=True, kw_only=True)
class PackFiles:
    layout: Layout
    roster_file: Path
    scans: Path  # From split: a row for each video, with its shots and clips.
    clips: Path  # From score: a row for each clip.
    frames: Path | None = None  # From split: the clips' stills.
    traces: Path | None = None  # From score: what dedup compares.
    rule_columns: dict[str, Path] = field(default_factory=dict)  # From the user's own rules, by column.

    @cached_property
    def roster(self) -> Roster:
        return Roster.load(self.roster_file)

    def videos(self, video_ids: list[str]) -> list[Video]:
        wanted = set(video_ids)
        return [self.roster.located(video) for video in read_videos(self.scans) if video.video_id in wanted]

    def source_rows(self) -> list[dict[str, Any]]:
        return read_rows(self.layout.rows(self.roster.rows)) if self.roster.rows else []


def by_gpu_pack(packs: Iterable[PackFiles]) -> list[list[PackFiles]]:
    groups = defaultdict(list)
    for pack in packs:
        groups[pack.roster.gpu_pack].append(pack)
    return list(groups.values())


def journals_of_packs(packs: Sequence[PackFiles]) -> Journals:
    """They read all that is known about these packs' clips, and write to the first pack's GPU pack."""
    rosters = [pack.roster for pack in packs]
    own, *others = dict.fromkeys(name for roster in rosters for name in (roster.gpu_pack, *roster.earlier_gpu_packs))
    return Journals(packs[0].layout.journals, own, tuple(others))


def all_journals(packs: Iterable[PackFiles]) -> list[Journals]:
    return [journals_of_packs(group) for group in by_gpu_pack(packs)]
