"""Makes a run's plan from its settings and from what earlier runs left. It writes nothing but the Archive's answers."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from reelsift.addresses import shown
from reelsift.config.load import variants
from reelsift.config.settings import Settings
from reelsift.errors import ReelsiftError
from reelsift.measures.registry import measures_of
from reelsift.models.known_models import KnownModels
from reelsift.records import Video
from reelsift.selection.bounds import check_columns, table_columns
from reelsift.selection.decisions.collect import collect
from reelsift.selection.summary import Totals
from reelsift.sources.expand import all_sources, list_videos
from reelsift.sources.known_videos import KnownVideos
from reelsift.sources.listing import Listing
from reelsift.sources.metadata import given_values
from reelsift.stages import assign_cuts, export
from reelsift.stages.stage import Experiment
from reelsift.storage.catalog import PackFile
from reelsift.storage.files import fingerprint
from reelsift.storage.layout import Layout
from reelsift.workflow.keys import fingerprints_of, job_keys
from reelsift.workflow.latest import latest_run
from reelsift.workflow.migrations import known_videos
from reelsift.workflow.model_names import name_models, with_model_names
from reelsift.workflow.needless import needless_jobs
from reelsift.workflow.packing import estimated_seconds
from reelsift.workflow.placing import place_videos
from reelsift.workflow.plan import Pack, Plan
from reelsift.workflow.rosters import RosterMaker, decisions_by_video
from reelsift.workflow.safeguards import exports_to_spare, refuse_other_sources


@dataclass(frozen=True, kw_only=True)
class Draft:
    """A plan, and what has to be stored before it can run."""

    plan: Plan
    known: KnownVideos
    known_models: KnownModels
    new_packs: list[PackFile]
    files: dict[Path, bytes]  # Rosters and rows, which are named by their content.
    locations: dict[str, dict[str, str]]  # By pack: the addresses that hold secrets.


def draft_plan(settings: Settings, on_cluster: bool) -> Draft:
    all_settings = variants(settings)
    named = {name: is_numeric for own in all_settings.values() for name, is_numeric in table_columns(own).items()}
    for own in all_settings.values():
        check_columns(own, named)  # The other mistakes are told before a listing that may take hours.
    layout, previous = Layout(Path(settings.out)), _previous_plan(settings)
    models = name_models(all_settings, layout)
    all_settings = with_model_names(all_settings, models.names)
    experiments = [Experiment(name, own, fingerprints_of(own)) for name, own in all_settings.items()]

    known = known_videos(layout)
    listing = list_videos(all_sources(settings), settings, known)
    if named:
        _check_table_columns(experiments, named, listing)
    sources = _sample(listing.videos, settings.sample)
    references = list_videos(settings.dedup.reference, settings.model_copy(update={"licences": []}), known)
    locations = listing.locations | references.locations
    placement = place_videos(
        references.videos | sources, references.videos, locations, experiments, on_cluster, previous
    )

    decided = collect(layout, settings.decisions, settings.tables.encoding)
    decisions, on_other_videos = decisions_by_video(decided, listing, known)
    reads_subtitles = any(m.name == "subtitles" for own in all_settings.values() for m in measures_of(own))
    maker = RosterMaker(layout, listing, sources, references.videos, known, decisions, reads_subtitles)
    packs = [maker.pack_of(file, video_ids) for file, video_ids in placement.in_use]
    if previous is None or [pack.roles for pack in previous.packs] != [pack.roles for pack in packs]:
        refuse_other_sources(layout, list(all_settings), listing, known)

    reference_paths = [video.source for video in references.videos.values()]  # They are named in the reasons.
    keys = job_keys(
        experiments, fingerprint([p.roles for p in packs], reference_paths), sum(p.size_bytes for p in packs)
    )
    notes = _note_on_unreachable(known) + models.notes
    for name, note in exports_to_spare(layout, experiments).items():
        del keys[assign_cuts.STAGE.name][name], keys[export.STAGE.name][name]
        notes.append(note)
    plan = Plan(
        settings=_without_secrets(settings),
        packs=packs,
        totals=_totals(listing, sources, packs),
        on_cluster=on_cluster,
        directory=str(Path.cwd()),
        fingerprints={experiment.name: dict(experiment.fingerprints) for experiment in experiments},
        keys=keys,
        model_names=models.names,
        decisions_on_other_videos=on_other_videos,
        notes=notes,
    )
    secrets = {file.name: {key: locations[key] for key in ids if key in locations} for file, ids in placement.in_use}
    return Draft(
        plan=replace(plan, needless=needless_jobs(plan, maker.rosters)),
        known=known,
        known_models=models.known,
        new_packs=placement.new_packs,
        files=maker.files,
        locations={pack: addresses for pack, addresses in secrets.items() if addresses},
    )


def _previous_plan(settings: Settings) -> Plan | None:
    with suppress(ReelsiftError, ValueError):
        return latest_run(Path(settings.out))[0]
    return None


def _check_table_columns(experiments: list[Experiment], named: dict[str, bool], listing: Listing) -> None:
    stored = (json.loads(row) for rows in listing.rows.values() for row in rows if b'"extras":' in row)
    found = given_values(stored, named).dropna(axis=1, how="all")
    for experiment in experiments:
        check_columns(experiment.settings, [name for name in named if name in found])


def _sample(videos: dict[str, Video], count: int | None) -> dict[str, Video]:
    """Random, but the same every time, and part of every larger sample."""
    if count is None:
        return videos
    usable = [key for key, video in videos.items() if video.status == "ok"] or videos
    chosen = set(sorted(usable, key=lambda key: hashlib.sha256(key.encode()).digest())[:count])
    return {key: video for key, video in videos.items() if key in chosen}


def _note_on_unreachable(known: KnownVideos) -> list[str]:
    if not (paths := known.unreachable):
        return []
    return [f"Videos that cannot be reached now: {len(paths):,}, such as {paths[0]}. What is known of them is kept."]


def _without_secrets(settings: Settings) -> Settings:
    dedup = settings.dedup.model_copy(update={"reference": list(map(shown, settings.dedup.reference))})
    return settings.model_copy(update={"sources": list(map(shown, settings.sources)), "dedup": dedup})


def _totals(listing: Listing, sources: dict[str, Video], packs: list[Pack]) -> Totals:
    listed, run = ([v.size_bytes for v in group.values() if v.status == "ok"] for group in (listing.videos, sources))
    if all(listed):  # Sizes follow length better than the number of files does.
        clip_scale = sum(listed) / max(sum(run), 1)
        packed_seconds = sum(estimated_seconds(pack.videos, pack.size_bytes) for pack in packs)
        pack_scale = estimated_seconds(len(listed), sum(listed)) / packed_seconds
    else:
        clip_scale, pack_scale = len(listed) / max(len(run), 1), len(listed) / sum(pack.videos for pack in packs)
    return Totals(
        listed_videos=len(listed),
        listed_bytes=sum(listed),
        run_videos=len(run),
        passed_over_files=listing.passed_over,
        clip_scale=clip_scale,
        pack_scale=pack_scale,
    )
