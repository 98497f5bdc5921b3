"""From nested values to validated settings."""

import os
import re
import reprlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from reelsift.config.content import names_local_path
from reelsift.config.experiments import expanded, merged
from reelsift.config.files import check_size
from reelsift.config.settings import Settings
from reelsift.errors import ReelsiftError

MAIN = ""  # The name of the configuration itself, among its experiments.
SHARED_BY_EXPERIMENTS = (
    "sources", "out", "sample", "licences", "archive", "tables", "download", "packs", "cluster", "experiments",
    "decisions", "rule_columns",
)  # fmt: skip
PATHS = ("review", "model"), ("review", "models_dir"), ("embed", "model"), ("evaluation", "folder"), ("tables", "media")
MAY_HOLD_SECRETS = ("url", "api_key_env")


def validate(config: Mapping[str, Any], where: str = "the configuration") -> Settings:
    check_size(config, where)
    if isinstance(config.get("experiments"), Mapping):
        config = {**config, "experiments": expanded(config["experiments"])}
    try:
        return Settings.model_validate(dict(config))
    except ValidationError as error:
        raise ReelsiftError(f"in {where}: " + "; ".join(_explain(dict(fault)) for fault in error.errors())) from None


def _explain(fault: dict[str, Any]) -> str:
    key, message = ".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, ")
    if key.endswith(MAY_HOLD_SECRETS):
        expected = "http(s)://HOST[:PORT][/PATH]" if key.endswith("url") else "a variable's name"
        return f"{key} must be {expected}; the key itself belongs in the environment"
    if fault["type"] == "model_type":
        message = "should hold keys of its own"
    given = "" if isinstance(fault["input"], Mapping) else f", not {reprlib.repr(fault['input'])}"
    return f"{key}: {message}{given}" if key else message


def variants(settings: Settings) -> dict[str, Settings]:
    """The configuration and each of its experiments, by name."""
    result = {MAIN: settings}
    base = settings.model_dump(exclude={"experiments"})
    for name, overrides in settings.experiments.items():
        if not re.fullmatch(r"\w[\w.-]*", name):
            raise ReelsiftError(f"the experiment name '{name}' may hold only letters, digits, '_', '-' and '.'")
        result[name] = variant = validate(merged(base, overrides), f"the experiment '{name}'")
        if variant.review.backend == "none" != settings.review.backend and not variant.caption.backend:
            # Switching the review off is not meant to change who captions.
            caption = variant.caption.model_copy(update={"backend": settings.review.backend})
            result[name] = variant.model_copy(update={"caption": caption})
        shared = [key for key in SHARED_BY_EXPERIMENTS if key in overrides]
        if variant.dedup.reference != settings.dedup.reference:
            shared.append("dedup.reference")
        if shared:
            raise ReelsiftError(f"the experiment '{name}' sets {shared[0]}, which all experiments share")
    return {name: variant.with_fitted_clips() for name, variant in result.items()}


def with_absolute_paths(settings: Settings) -> Settings:
    """Jobs may run in another directory than the one in which the paths were typed."""

    def absolute(text: str) -> str:
        is_scheme = re.match(r"[A-Za-z][A-Za-z0-9+]+:", text) and not os.path.exists(text)  # noqa: PTH110
        return text if is_scheme else str(Path(text).expanduser().absolute())

    def fix(config: dict[str, Any]) -> dict[str, Any]:
        for section, key in PATHS:
            value = config[section].get(key) if isinstance(config.get(section), dict) else None
            if isinstance(value, str) and (key != "model" or names_local_path(value)):
                config[section][key] = str(Path(value).expanduser().absolute())
        return config

    config = fix(settings.model_dump())
    config["out"] = str(Path(settings.out).expanduser().resolve())
    config["sources"] = [absolute(source) for source in settings.sources if source.strip()]
    config["decisions"] = [str(Path(name).expanduser().absolute()) for name in settings.decisions]
    config["dedup"]["reference"] = [absolute(source) for source in settings.dedup.reference if source.strip()]
    config["experiments"] = {name: fix(overrides) for name, overrides in config["experiments"].items()}
    for name, variant in variants(settings).items():  # These sections read their files and paths as they are checked.
        if overrides := config["experiments"].get(name):
            overrides |= variant.model_dump(include={"caption", "content"} & set(overrides))
    return validate(config)
