"""resolved_config.yaml: every setting, with the models' revisions and people's decisions pinned."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from reelsift.config.files import as_yaml
from reelsift.config.load import MAIN, variants
from reelsift.config.settings import Settings
from reelsift.selection.decisions.decision import Decision
from reelsift.selection.decisions.log import as_line
from reelsift.storage.files import FORMAT_VERSION, atomic
from reelsift.storage.layout import RESOLVED_CONFIG

HUB_REVISION = re.compile(r"([\w.-]+(?:/[\w.-]+)?)@[0-9a-f]{40}")


def write_resolved_configs(
    configuration: Settings, summaries: Iterable[dict[str, Any]], decisions: list[Decision], paths: list[Path]
) -> None:
    """`paths` has one for each experiment, the configuration itself first."""
    models = sorted({model for s in summaries for used in s["provenance"]["models"].values() for model in used})
    pins = {match[1]: match[0] for match in map(HUB_REVISION.fullmatch, models) if match}
    decisions_file = paths[0].resolve().with_name("resolved_decisions.jsonl")
    if decisions:
        with atomic(decisions_file) as draft:
            draft.write_bytes(b"".join(as_line(decision, 0) for decision in decisions))
    notes = [f"Format {FORMAT_VERSION}. `reelsift run --config {RESOLVED_CONFIG}` repeats this run in another folder."]
    notes += [
        f"A model that cannot be pinned here answered as {name!r}." for name in models if name not in pins.values()
    ]
    # The configuration is written as it was given, since each of its experiments fits its clips to its own export.
    for path, settings in zip(paths, (variants(configuration) | {MAIN: configuration}).values(), strict=True):
        config = _pinned(settings.model_dump(exclude={"out"}), pins)
        config["decisions"] = [str(decisions_file)] if decisions else []
        with atomic(path) as draft:
            draft.write_text("".join(f"# {note}\n" for note in notes) + as_yaml(config), encoding="utf-8")


def _pinned(config: Any, pins: dict[str, str]) -> Any:
    if not isinstance(config, dict):
        return config
    return {
        key: pins.get(value, value) if key.endswith("model") and isinstance(value, str) else _pinned(value, pins)
        for key, value in config.items()
    }
