"""Hands each pack its own part of what the run knows: its videos in use, their paths, rows and decisions."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

from reelsift.records import Video
from reelsift.selection.decisions.decision import Decision
from reelsift.sources.ids import address_id, digits_of
from reelsift.sources.known_videos import KnownVideos
from reelsift.sources.listing import Listing
from reelsift.sources.subtitle_files import subtitle_files
from reelsift.storage.catalog import PackFile
from reelsift.storage.files import as_json, fingerprint, name_by_content
from reelsift.storage.layout import Layout
from reelsift.storage.packs import Roster
from reelsift.storage.rows import rows_as_json
from reelsift.workflow.plan import Pack


@dataclass
class RosterMaker:
    layout: Layout
    listing: Listing
    sources: dict[str, Video]  # Those of the listing that this run takes.
    reference: dict[str, Video]
    known: KnownVideos
    decisions: dict[str, list[Decision]]
    reads_subtitles: bool
    rosters: dict[str, Roster] = field(default_factory=dict)  # By pack.
    files: dict[Path, bytes] = field(default_factory=dict)  # Still to be written.

    def pack_of(self, file: PackFile, video_ids: list[str]) -> Pack:
        """`video_ids` are those of the file's videos that count in this run."""
        sources = [key for key in video_ids if key in self.sources]
        # A job takes all of its pack's videos, also those that only a later run may want.
        local = [known for video in file.videos if (known := self.known.by_id.get(video.video_id))]
        paths = {known.video_id: known.path for known in local}
        roster = self.rosters[file.name] = Roster(
            pack=file.name,
            gpu_pack=file.gpu_pack,
            earlier_gpu_packs=file.earlier,
            sources=sources,
            reference=[key for key in video_ids if key in self.reference],
            rows=self._name_rows(sources),
            decisions=[vars(decision) for key in sources for decision in self.decisions.get(key, ())],
            paths=paths,
            released_paths={known.video_id: known.released_path for known in local if known.released_path},
            subtitles=subtitle_files(paths) if self.reads_subtitles else {},
        )
        name = name_by_content(content := as_json(vars(roster)))
        self.files[self.layout.roster(name)] = content
        subtitle_versions = {key: version for key, (_, version) in roster.subtitles.items()}
        return Pack(
            name=file.name,
            gpu_pack=file.gpu_pack,
            videos=len(file.videos),
            size_bytes=file.size_bytes,
            is_remote=file.is_remote,
            roster=name,
            roles=fingerprint(file.name, sources, roster.reference, roster.rows, roster.decisions, subtitle_versions),
            has_unreviewed_clips=bool(roster.reference) or any(row["accepted"] for row in roster.decisions),
        )

    def _name_rows(self, video_ids: list[str]) -> str:
        rows = [row for key in video_ids for row in self.listing.rows.get(key, ())]
        if not rows:
            return ""
        name = name_by_content(content := rows_as_json(rows))
        self.files[self.layout.rows(name)] = content
        return name


def decisions_by_video(
    decisions: list[Decision], listing: Listing, known: KnownVideos
) -> tuple[dict[str, list[Decision]], list[Decision]]:
    """The decisions on each listed video, and those on footage that is not listed."""
    strangers = {decision.video_id for decision in decisions} - listing.videos.keys()
    other_ids = _other_ids(strangers, listing, known) if strangers else {}
    by_video: dict[str, list[Decision]] = defaultdict(list)
    on_other_videos: list[Decision] = []
    for decision in decisions:
        if video_id := other_ids.get(decision.video_id):
            decision = replace(decision, clip_id=video_id + decision.clip_id.removeprefix(decision.video_id))
        (by_video[decision.video_id] if decision.video_id in listing.videos else on_other_videos).append(decision)
    return by_video, on_other_videos


def _other_ids(strangers: set[str], listing: Listing, known: KnownVideos) -> dict[str, str]:
    """The listed videos that decisions name by another id, as when those were made in another folder.

    The same content under another name has the same digits. An id of format 1 came from the path, and stands for
    whatever lies there unless this folder knows better.
    """
    local = [video for video in known.claimed.values() if video.video_id in listing.videos]
    by_digits = {digits_of(video.video_id): video.video_id for video in reversed(local)}
    by_path = {address_id(video.path): video.video_id for video in local}
    found = {key: by_digits.get(digits_of(key)) or (key not in known.by_id and by_path.get(key)) for key in strangers}
    return {key: video_id for key, video_id in found.items() if video_id}
