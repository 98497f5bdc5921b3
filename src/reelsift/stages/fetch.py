"""fetch: brings a model to the shared file system once, so that compute nodes need no internet."""

from pathlib import Path

from reelsift.models.hub import Fetchable
from reelsift.stages.stage import Resources, Scope, Stage
from reelsift.storage.files import read_cached_json, write_json
from reelsift.storage.layout import Layout

RESOURCES = Resources(mem_mb=2000, minutes=120)


def _is_whole(note: Path, layout: Layout) -> bool:
    content = read_cached_json(note)
    return content is not None and Path(content["path"]).exists()  # Caches get purged.


STAGE = Stage(
    name="fetch",
    scope=Scope.RUN,
    resources=lambda workload: RESOURCES,
    is_whole=_is_whole,
)


def run(model: Fetchable, layout: Layout, *, note: Path) -> None:
    write_json(note, {"model": model.key, "path": model.fetch(layout.weights)})
