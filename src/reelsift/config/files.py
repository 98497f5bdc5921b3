"""Settings as people write them: in YAML files, and after --set."""

from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import Any

import yaml

from reelsift.config.experiments import nested
from reelsift.errors import ReelsiftError

MOST_BYTES = 20_000_000
MOST_VALUES = 1_000_000
MOST_LEVELS = 32


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        """YAML would drop the first of two equal keys in silence."""
        lines: dict[str, int] = {}
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode) and key.value != "<<"):
            if key.value in lines:
                raise yaml.YAMLError(
                    f"'{key.value}' is set twice, in lines {lines[key.value]} and {key.start_mark.line + 1}"
                )
            lines[key.value] = key.start_mark.line + 1
        return super().construct_mapping(node, deep)


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MOST_BYTES:
            raise ValueError(f"it is above the limit of {MOST_BYTES // 10**6} MB; list many sources in a table")
        with path.open("rb") as stream:
            content = _parsed(stream)
    except (OSError, ValueError, yaml.YAMLError) as error:
        raise ReelsiftError(f"cannot read the configuration {path}: {error}") from None
    if not isinstance(content, dict | None):
        raise ReelsiftError(f"the configuration {path} must hold lines of the form 'key: value'")
    check_size(content, str(path))
    return content or {}


def parse_assignment(text: str) -> dict[str, Any]:
    """`a.b=1` as `{"a": {"b": 1}}`."""
    dotted, equals, raw = text.partition("=")
    if not equals or not dotted.strip():
        raise ReelsiftError(f"--set takes KEY=VALUE, not '{text}'")
    try:
        return nested(dotted, _parsed(raw))
    except (ValueError, yaml.YAMLError) as error:
        raise ReelsiftError(f"the value of --set {dotted} is not YAML: {error}") from None


def _parsed(source: Any) -> Any:
    try:
        return yaml.load(source, _Loader)
    except RecursionError:
        raise ValueError(f"it is nested deeper than the limit of {MOST_LEVELS} levels") from None


def check_size(config: object, where: str) -> None:
    """With aliases, a few lines can stand for billions of values."""
    level, count = [config], 0
    for _ in range(MOST_LEVELS):
        holders = [v.values() if isinstance(v, Mapping) else v for v in level if isinstance(v, Mapping | list)]
        if (count := count + sum(map(len, holders))) > MOST_VALUES:
            raise ReelsiftError(f"{where} is above the limit of {MOST_VALUES:,} values")
        level = [value for holder in holders for value in holder]
    if level:
        raise ReelsiftError(f"{where} is nested deeper than the limit of {MOST_LEVELS} levels")


def as_yaml(config: Mapping[str, Any]) -> str:
    return yaml.safe_dump(config, sort_keys=False, allow_unicode=True)
