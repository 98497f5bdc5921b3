"""Keeps a run from replacing an export that it was plainly not meant to replace."""

from pathlib import Path

from reelsift.errors import ReelsiftError
from reelsift.export.ledger import MANIFEST, read_header
from reelsift.sources.known_videos import KnownVideos
from reelsift.sources.listing import Listing
from reelsift.stages.stage import Experiment
from reelsift.storage.layout import Layout
from reelsift.storage.tables import is_whole_table, read_table


def refuse_other_sources(layout: Layout, experiments: list[str], listing: Listing, known: KnownVideos) -> None:
    """Stops a run that has no video in common with the one that filled the export. A file that was replaced counts."""
    for name in experiments:
        exported = _video_ids(layout.export(name) / MANIFEST)
        earlier = exported | _video_ids(layout.results(name) / "videos.parquet")
        has_same_path = any(key in known.by_id and known.by_id[key].path in known.claimed for key in earlier)
        if exported and earlier.isdisjoint(listing.videos) and not has_same_path:
            raise ReelsiftError(
                f"{layout.export(name)} was made from wholly other videos, and this run would delete its clips. "
                "Choose another --out; or name the earlier sources too, to add to them; or move that folder away"
            )


def _video_ids(table: Path) -> set[str]:
    return set(read_table(table, ["video_id"])["video_id"].unique().to_pylist()) if is_whole_table(table) else set()


def exports_to_spare(layout: Layout, experiments: list[Experiment]) -> dict[str, str]:
    """A pilot leaves alone the export of a larger run. Returns what to tell the user, by experiment."""
    notes = {}
    for experiment in experiments:
        sample, folder = experiment.settings.sample, layout.export(experiment.name)
        if sample and experiment.settings.export.formats and (folder / MANIFEST).exists():
            earlier = read_header(folder).sample
            if earlier is None or earlier > sample:
                notes[experiment.name] = f"{folder} is from a larger run, so this pilot leaves it as it is."
    return notes
