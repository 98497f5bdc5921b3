"""What a measure can ask its job for: models, sources, and the table of clips."""

import gc
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from reelsift.config.settings import Settings
from reelsift.models.backends import ChatModel
from reelsift.models.control import ControlledModel
from reelsift.models.hub import Fetchable, ModelFiles
from reelsift.models.known_models import confirm_model
from reelsift.models.request import FormFiller
from reelsift.models.vectors import FrameVectors, embedder_files
from reelsift.records import Video
from reelsift.storage.files import read_cached_json
from reelsift.storage.journal import Journals
from reelsift.storage.layout import Layout

if TYPE_CHECKING:
    import pandas as pd

Loaded = TypeVar("Loaded")


class MeasureContext(ExitStack):
    """Holds one model in memory at a time. Leaving the context ends any server that it started."""

    # The stage sets these before it asks a model or takes an optional measure.
    settings: Settings
    journals: Journals
    journal_folder: Path  # The measure may keep files of its own here.
    candidates: "pd.DataFrame"  # All the job's clips, rejected ones too.
    pending: "pd.DataFrame"  # The clips that the measure is handed, in the same order.
    videos: dict[str, Video]  # For the stage `sound`, by id. Each can be opened, or is failed with the cause.

    def __init__(
        self,
        layout: Layout,
        threads: int,
        fetch_notes: Iterable[Path] = (),
    ) -> None:
        super().__init__()
        self.layout, self.threads = layout, threads
        notes = filter(None, map(read_cached_json, fetch_notes))
        self._model_paths: dict[str, str] = {note["model"]: note["path"] for note in notes}
        self._held: dict[object, Any] = {}

    def path(self, model: Fetchable) -> str:
        """Where the rule `fetch` put the model. Caches get purged, so one that is gone is fetched again."""
        path = self._model_paths.get(model.key)
        if path is None or not Path(path).exists():
            path = self._model_paths[model.key] = model.fetch(self.layout.weights)
        return path

    def loaded(self, name: object, load: Callable[[], Loaded]) -> Loaded:
        """The model of that name. It stays in memory until another is asked for."""
        if name not in self._held:
            self.close()
            self._held.clear()
            gc.collect()
            self._held[name] = load()
        return self._held[name]

    def chat(self, model: ChatModel) -> ControlledModel:
        path = self.path(model) if model.runs_in_job else ""

        def open_model() -> ControlledModel:
            confirm_model(model, path, self.layout.known_models)
            return ControlledModel(model.open(path, self.threads, self))

        return self.loaded(model.settings.model_dump_json(), open_model)

    def language_model(self, model: ChatModel | ModelFiles) -> FormFiller:
        if isinstance(model, ChatModel):
            return self.chat(model)
        from reelsift.models.captioner import Captioner

        return self.loaded(model, lambda: Captioner(self.path(model), model.identity(self.path(model)), self.threads))

    def vectors(self) -> FrameVectors:
        files = embedder_files(self.settings)
        return self.loaded(
            ("vectors", files), lambda: FrameVectors(self.settings, self.journals, self.path(files), self.threads)
        )
