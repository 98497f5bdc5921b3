"""Which pack holds each of a run's videos: the catalog's, or a new one."""

from dataclasses import dataclass
from pathlib import Path

from reelsift.records import Video
from reelsift.selection.videos import video_filter_reason
from reelsift.sources.transfer.refusals import is_allowed_now
from reelsift.stages import download, split
from reelsift.stages.stage import Experiment
from reelsift.storage.catalog import PackFile, listed_as, read_catalog
from reelsift.storage.layout import Layout
from reelsift.storage.scans import read_troubled_videos
from reelsift.storage.tables import is_whole_table
from reelsift.workflow.keys import job_keys
from reelsift.workflow.packing import new_packs
from reelsift.workflow.plan import Plan
from reelsift.workflow.sizes import size_guesser

PACKS_IN_BUDGET = 4  # So that downloads and splits overlap, and a pack may be larger than was guessed.


@dataclass(frozen=True)
class Placement:
    in_use: list[tuple[PackFile, list[str]]]  # Each pack, with the ids of those of its videos that count.
    new_packs: list[PackFile]


def place_videos(
    wanted: dict[str, Video],
    reference: dict[str, Video],
    locations: dict[str, str],
    experiments: list[Experiment],
    on_cluster: bool,
    previous: Plan | None,
) -> Placement:
    settings = experiments[0].settings
    layout = Layout(Path(settings.out))
    catalog = read_catalog(layout)
    too_small = _not_begun(layout, [file for file in catalog if not file.for_cluster]) if on_cluster else set()
    latest = {video.video_id: (file.name, video) for file in catalog for video in file.videos}
    pack_of = {
        key: name
        for key, (name, video) in latest.items()
        if key in wanted and listed_as(wanted[key]) == listed_as(video) and name not in too_small
    }
    again = [
        v
        for name, v in _to_try_again(layout, set(pack_of.values()), experiments, reference)
        if pack_of.get(v.video_id) == name
    ]
    for video in again:
        pack_of.pop(video.video_id, None)

    new = [video for key, video in wanted.items() if key not in pack_of]
    names = {file.name for file in catalog}
    files = new_packs(
        new,
        catalog,
        settings.packs,
        on_cluster,
        size_guesser(new, locations, again),
        most_downloaded_bytes=settings.download.budget_gb * 1e9 / PACKS_IN_BUDGET,
        orphaned_journals=[pack.gpu_pack for pack in previous.packs if pack.name not in names] if previous else [],
    )
    pack_of |= {video.video_id: file.name for file in files for video in file.videos}
    members = (
        (file, [v.video_id for v in file.videos if pack_of.get(v.video_id) == file.name]) for file in catalog + files
    )
    return Placement([(file, video_ids) for file, video_ids in members if video_ids], files)


def _not_begun(layout: Layout, files: list[PackFile]) -> set[str]:
    """A run on a login node that only fetches models must not settle the size of the cluster's jobs."""
    begun = {path.stem for stage in (download.STAGE, split.STAGE) for path in layout.work.glob(f"{stage.name}/*/*")}
    return {file.name for file in files} - begun


def _to_try_again(
    layout: Layout, packs: set[str], experiments: list[Experiment], reference: dict[str, Video]
) -> list[tuple[str, Video]]:
    """Videos that met a passing fault, or were left alone because of a setting that is looser now, with their packs."""
    keys, again = job_keys(experiments, roles="", size_bytes=0)[split.STAGE.name], []
    for key in set(keys.values()):
        bounds = [experiment.settings.videos for experiment in experiments if keys[experiment.name] == key]
        for pack in packs:
            scans = layout.work / split.STAGE.name / key / f"{pack}.{split.STAGE.ending}"
            for video in read_troubled_videos(scans) if is_whole_table(scans) else []:
                is_wanted = video.video_id in reference or not all(video_filter_reason(video, own) for own in bounds)
                is_out_of_bounds = video.status == "filtered" and video.width is not None
                if (
                    video.retry
                    or (is_out_of_bounds and is_wanted)
                    or is_allowed_now(video, experiments[0].settings.download)
                ):
                    again.append((pack, video))
    return again
