"""resolved_config.yaml: every setting, with the models' revisions and people's decisions pinned."""

import re
from typing import Any

from reelsift.config.files import as_yaml
from reelsift.config.load import MAIN
from reelsift.planning.plan import Plan
from reelsift.selection.decisions.log import as_line
from reelsift.storage.files import FORMAT_VERSION, atomic, read_json
from reelsift.storage.layout import RESOLVED_CONFIG

HUB_REVISION = re.compile(r"([\w.-]+(?:/[\w.-]+)?)@[0-9a-f]{40}")


def write_resolved(plan: Plan) -> None:
    summaries = (read_json(plan.layout.results(name) / "summary.json") for name in plan.variants)
    models = sorted({model for s in summaries for used in s["provenance"]["models"].values() for model in used})
    pins = {match[1]: match[0] for match in map(HUB_REVISION.fullmatch, models) if match}
    decisions = plan.layout.out / "resolved_decisions.jsonl"
    if plan.decisions:
        with atomic(decisions) as draft:
            draft.write_bytes(b"".join(as_line(d, 0) for own in plan.decisions.values() for d in own))
    notes = [
        f"Format {FORMAT_VERSION}. `reelsift run --config {RESOLVED_CONFIG}` repeats this run in another folder.",
        *(
            f"A model that cannot be pinned here answered as {model!r}."
            for model in models
            if model not in pins.values()
        ),
    ]
    # Each experiment of the configuration fits its clips to its own export.
    for name, settings in (plan.variants | {MAIN: plan.settings}).items():
        config = _pinned(settings.model_dump(exclude={"out"}), pins)
        config["decisions"] = [str(decisions)] if plan.decisions else []
        with atomic(plan.layout.results(name) / RESOLVED_CONFIG) as draft:
            text = "".join(f"# {note}\n" for note in notes) + as_yaml(config)
            draft.write_text(text, encoding="utf-8")


def _pinned(config: Any, pins: dict[str, str]) -> Any:
    if not isinstance(config, dict):
        return config
    return {
        key: pins.get(value, value) if key.endswith("model") and isinstance(value, str) else _pinned(value, pins)
        for key, value in config.items()
    }
