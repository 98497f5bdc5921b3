"""Grids of experiments, and how experiments are evaluated."""

import itertools
import math
import re
import shlex
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from reelsift.config.section import Section
from reelsift.errors import ReelsiftError

MAX_EXPERIMENTS = 200
Words = Annotated[
    list[str], BeforeValidator(lambda value: shlex.split(value) if isinstance(value, str) else value or [])
]


class Evaluation(Section):
    precision: float = Field(0.95, gt=0, le=1, description="The precision for which thresholds are suggested.")
    command: Words = Field(
        [], description="Your command, run on each experiment: `{export}`, `{results}` and `{name}` are filled in, "
        "and it writes JSON to `{metrics}`."
    )  # fmt: skip
    folder: str = Field(".", description="Where the command runs.")
    version: str = Field("", description="Change this to run the same command again.")
    gpu: bool = Field(False, description="Whether the command's cluster job gets a GPU.")
    threads: int = Field(4, ge=1, description="Its cores.")
    mem_mb: int = Field(16000, ge=100, description="Its memory.")
    minutes: int = Field(240, ge=1, description="Its time limit.")


def merged(base: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    result = dict(base)
    for key, value in overrides.items():
        both_nest = isinstance(value, Mapping) and isinstance(result.get(key), Mapping)
        result[key] = merged(result[key], value) if both_nest else value
    return result


def nested(dotted: str, value: Any) -> dict[str, Any]:
    for key in reversed(dotted.strip().split(".")):
        value = {key: value}
    return value


def flattened(config: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """The values under dotted keys."""
    flat: dict[str, Any] = {}
    for key, value in config.items():
        flat |= flattened(value, f"{prefix}{key}.") if isinstance(value, Mapping) else {f"{prefix}{key}": value}
    return flat


def expanded(experiments: Mapping[Any, Any]) -> dict[str, Any]:
    """An experiment with a `grid` becomes one for each combination of its values, named after them."""
    result: dict[str, Any] = {}
    for name, given in experiments.items():
        if not isinstance(given, Mapping | None):
            raise ReelsiftError(f"the experiment '{name}' must hold settings, such as score: {{min_score: 60}}")
        overrides = dict(given or {})
        axes = _axes(name, overrides.pop("grid")) if "grid" in overrides else {}
        if len(result) + math.prod(map(len, axes.values())) > MAX_EXPERIMENTS:
            raise ReelsiftError(f"with '{name}' there are more experiments than the limit of {MAX_EXPERIMENTS}")
        for point in itertools.product(*map(_labelled, axes.values())):
            full_name = "-".join([str(name), *(label for label, _ in point)])
            if full_name in result:
                raise ReelsiftError(f"two experiments are named '{full_name}'")
            result[full_name] = {}
            for key, value in [*overrides.items(), *zip(axes, (value for _, value in point), strict=True)]:
                result[full_name] = merged(result[full_name], nested(str(key), value))
    return result


def _axes(name: str, grid: Any) -> dict[str, list[Any]]:
    # In the order of their keys, because a configuration that is passed on as YAML keeps no other.
    axes = dict(sorted(flattened(grid).items())) if isinstance(grid, Mapping) else {}
    if not axes or not all(isinstance(values, list) and values for values in axes.values()):
        raise ReelsiftError(
            f"the grid of the experiment '{name}' must give a list for each key, such as score.min_score: [40, 60]"
        )
    return axes


def _labelled(values: list[Any]) -> list[tuple[str, Any]]:
    """By their text or, where that would be long or not tell them apart, by their place."""
    labels = [re.sub(r"[^\w.-]+", "-", "off" if value is None else str(value).lower()).strip("-") for value in values]
    if len(set(labels)) < len(labels) or not all(0 < len(label) <= 32 for label in labels):
        labels = [str(place) for place in range(1, len(values) + 1)]
    return list(zip(labels, values, strict=True))
