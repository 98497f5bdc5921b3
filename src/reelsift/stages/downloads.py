"""The life of a downloaded source: brought for the jobs that read it, and deleted when the last of them is done."""

import shutil
from contextlib import suppress

from reelsift.planning.plan import Pack, Plan
from reelsift.records import Video
from reelsift.storage.files import read_json


def bring(plan: Plan, pack: str, folder_name: str, videos: list[Video]) -> list[Video]:
    from reelsift.transfer.downloader import Downloader
    from reelsift.transfer.room import Room

    layout, settings = plan.layout, plan.settings.download
    folder = layout.downloads / folder_name
    folder.mkdir(parents=True, exist_ok=True)
    locations = read_json(layout.locations(pack))["addresses"] if layout.locations(pack).exists() else {}
    room = Room(layout, folder, settings)
    return Downloader(settings, folder, [layout.sources, layout.kept], room, locations).fetch(videos)


def release(plan: Plan, pack: Pack) -> None:
    """Does nothing while any experiment has yet to split the pack."""
    folder = plan.layout.downloads / pack.name
    if not pack.is_remote or not _is_split(plan, pack):
        return
    if plan.settings.download.keep:
        plan.layout.sources.mkdir(exist_ok=True)
        for path in folder.glob("*"):
            with suppress(FileNotFoundError):  # Two splits may end at once.
                path.rename(plan.layout.sources / path.name)
    shutil.rmtree(folder, ignore_errors=True)


def sweep(plan: Plan) -> None:
    """Before a run: frees what a killed one left, and has the files of unsplit packs checked or fetched again."""
    layout, remote = plan.layout, {pack.name: pack for pack in plan.packs if pack.is_remote}
    for folder in layout.downloads.glob("[0-9]*"):
        if folder.name in remote:
            release(plan, remote[folder.name])
        else:
            shutil.rmtree(folder)
    for name in remote:
        for experiment in plan.variants:
            if not layout.output(plan.job("split", experiment, name)).exists():
                for stage in ("download", "ffprobe"):
                    layout.output(plan.job(stage, experiment, name)).unlink(missing_ok=True)


def _is_split(plan: Plan, pack: Pack) -> bool:
    return all(plan.layout.output(plan.job("split", name, pack.name)).exists() for name in plan.variants)
