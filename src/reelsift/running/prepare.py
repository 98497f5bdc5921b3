"""Makes a run's plan from its settings and from what earlier runs left."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from reelsift.addresses import shown
from reelsift.config.load import variants
from reelsift.config.settings import Settings
from reelsift.planning import fingerprints
from reelsift.planning.catalog import PackFile, new_packs, read_catalog
from reelsift.planning.keys import job_keys
from reelsift.planning.plan import Pack, Plan, Totals
from reelsift.records import Video
from reelsift.running.sizes import size_guesser
from reelsift.selection.bounds import check_columns, table_columns
from reelsift.selection.decisions.collect import by_video, collect
from reelsift.selection.videos import video_filter_reason
from reelsift.sources.expand import all_sources, list_videos
from reelsift.sources.listing import Listing
from reelsift.sources.metadata import given_values
from reelsift.sources.transfer.refusals import is_allowed_now
from reelsift.storage.layout import Job, Layout
from reelsift.storage.scans import read_videos

PACKS_IN_BUDGET = 4  # So that downloads and splits overlap, and a pack may be larger than was guessed.


@dataclass(frozen=True)
class Unwritten:
    """What has to be stored before a plan can run."""

    packs: list[PackFile]
    rows: dict[str, list[bytes]]
    locations: dict[str, dict[str, str]]


def make_plan(settings: Settings, on_cluster: bool) -> tuple[Plan, Unwritten]:
    """Writes nothing but the Archive's answers."""
    experiments = list(variants(settings).values())
    named = {name: is_numeric for s in experiments for name, is_numeric in table_columns(s).items()}
    for experiment in experiments:
        check_columns(experiment, named)  # The other mistakes are told before a listing that may take hours.
    layout = Layout(Path(settings.out))
    listing = list_videos(all_sources(settings), settings)
    if named:
        _check_table_columns(experiments, named, listing)
    sources = _sample(listing.videos, settings.sample)
    references = list_videos(settings.dedup.reference, settings.model_copy(update={"licences": []}))
    reference, locations = references.videos, listing.locations | references.locations
    wanted = reference | sources

    catalog = read_catalog(layout)
    current = {video.video_id: (pack.name, video) for pack in catalog for video in pack.videos}
    packed = {key: name for key, (name, video) in current.items() if wanted.get(key) == video}
    again = [
        video
        for name in set(packed.values())
        for video in _to_try_again(layout, name, experiments, reference)
        if packed.get(video.video_id) == name
    ]
    for video in again:
        packed.pop(video.video_id, None)
    new = [video for key, video in wanted.items() if key not in packed]
    size_of = size_guesser(new, locations, again)
    budget = settings.download.budget_gb * 1e9 / PACKS_IN_BUDGET
    unwritten = Unwritten(new_packs(new, catalog, settings.packs, on_cluster, size_of, budget), {}, {})
    packed |= {video.video_id: pack.name for pack in unwritten.packs for video in pack.videos}

    packs = []
    for file in catalog + unwritten.packs:
        ids = [video.video_id for video in file.videos]
        if live := {key for key in ids if packed.get(key) == file.name}:
            used = [key for key in ids if key in live and key in sources]
            rows = _name_rows(listing, used, unwritten)
            if secret := {key: locations[key] for key in live if key in locations}:
                unwritten.locations[file.name] = secret
            retired, compared = sorted(set(ids).difference(used)), [k for k in ids if k in live and k in reference]
            packs.append(
                Pack(
                    file.name,
                    file.gpu_pack,
                    file.earlier,
                    len(ids),
                    file.size_bytes,
                    retired,
                    compared,
                    file.is_remote,
                    rows,
                )
            )
    decisions = by_video(collect(layout, settings.decisions, settings.tables.encoding))
    totals = _totals(listing, sources)
    keys = job_keys(settings, packs, totals, decisions)
    return Plan(_without_secrets(settings), packs, totals, on_cluster, decisions, keys), unwritten


def _check_table_columns(experiments: list[Settings], named: dict[str, bool], listing: Listing) -> None:
    stored = (json.loads(row) for rows in listing.rows.values() for row in rows if b'"extras":' in row)
    found = given_values(stored, named).dropna(axis=1, how="all")
    for experiment in experiments:
        check_columns(experiment, [name for name in named if name in found])


def _name_rows(listing: Listing, ids: list[str], unwritten: Unwritten) -> str:
    rows = [row for key in ids for row in listing.rows.get(key, ())]
    if not rows:
        return ""
    name = hashlib.sha256(b"\n".join(rows)).hexdigest()[:24]
    unwritten.rows[name] = rows
    return name


def _without_secrets(settings: Settings) -> Settings:
    dedup = settings.dedup.model_copy(update={"reference": list(map(shown, settings.dedup.reference))})
    return settings.model_copy(update={"sources": list(map(shown, settings.sources)), "dedup": dedup})


def _totals(listing: Listing, sources: dict[str, Video]) -> Totals:
    listed, run = ([v.size_bytes for v in group.values() if v.status == "ok"] for group in (listing.videos, sources))
    return Totals(len(listed), sum(listed), len(run), sum(run), listing.passed_over, knows_sizes=all(listed))


def _sample(videos: dict[str, Video], count: int | None) -> dict[str, Video]:
    """Random, but the same every time, and part of every larger sample."""
    if count is None:
        return videos
    usable = [key for key, video in videos.items() if video.status == "ok"] or videos
    chosen = set(sorted(usable, key=lambda key: hashlib.sha256(key.encode()).digest())[:count])
    return {key: video for key, video in videos.items() if key in chosen}


def _to_try_again(layout: Layout, pack: str, experiments: list[Settings], reference: dict[str, Video]) -> list[Video]:
    """Videos that met a passing fault, or that were left alone because of a setting that has since been loosened."""
    again = []
    for key in {fingerprints.split(settings) for settings in experiments}:
        bounds = [settings.videos for settings in experiments if fingerprints.split(settings) == key]
        scans = layout.output(Job("split", key, pack))
        for video in read_videos(scans) if scans.exists() else []:
            is_wanted = video.video_id in reference or not all(video_filter_reason(video, bound) for bound in bounds)
            is_out_of_bounds = video.status == "filtered" and video.width is not None
            if video.retry or (is_out_of_bounds and is_wanted) or is_allowed_now(video, experiments[0].download):
                again.append(video)
    return again
