"""Turns the video operators of a Data-Juicer recipe into a configuration."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any

from reelsift.config.experiments import merged, nested
from reelsift.config.files import as_yaml, read_yaml
from reelsift.config.load import validate
from reelsift.errors import ReelsiftError

UNBOUNDED = 1e9  # Recipes write the largest integer for "no bound".
# They steer Data-Juicer's own sampling, files and scheduling.
OF_NO_CONSEQUENCE = {
    "any_or_all", "frame_sampling_method", "frame_num", "frame_sample_num", "keep_original_sample", "save_dir",
    "show_progress", "trust_remote_code", "mem_required", "cpu_required", "gpu_required", "num_proc", "accelerator",
    "batch_size", "redis_host", "redis_port", "redis_address", "backend", "capture_stderr", "overwrite_output",
}  # fmt: skip
ASSUMED_SIZE = 640, 360
DETECTORS = {"ContentDetector": "content", "AdaptiveDetector": "adaptive", "ThresholdDetector": "threshold"}
REDUCE_MODES = {"avg": "mean", "max": "max", "min": "min"}


class NotCarried(Exception):
    pass


@dataclass
class Conversion:
    config: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    operator: str = ""
    given: dict[str, Any] = field(default_factory=dict)  # The operator's parameters that have not been used yet.

    def take(self, name: str, default: Any = None) -> Any:
        value = self.given.pop(name, None)
        return default if value in (None, "", "None") else value

    def set(self, dotted: str, value: Any) -> None:
        self.config = merged(self.config, nested(dotted, value))

    def bound(
        self, dotted: str, name: str, low: Any = None, high: Any = None, scale: float = 1, slack: float = 0
    ) -> None:
        """From the parameters `min_NAME` and `max_NAME`. Of two bounds on one column, the tighter stands."""
        found: Any = self.config
        for key in dotted.split("."):
            found = found.get(key, {})
        for side, default, tighter, outward in ("min", low, max, -slack), ("max", high, min, slack):
            value = self.take(f"{side}_{name}", default)
            if value is not None and (side == "max" or _number(value) > 0) and _number(value) < UNBOUNDED:
                value = _number(value) * scale + outward
                self.set(f"{dotted}.{side}", tighter(value, found.get(side, value)))

    def measure(self, *names: str) -> None:
        self.config["measures"] = list(dict.fromkeys([*self.config.get("measures", []), *names]))

    def note(self, text: str) -> None:
        self.notes.append(f"{self.operator}: {text}")


def _number(value: Any) -> float:
    return math.inf if value == math.inf else float(Fraction(str(value).replace(":", "/").replace(" ", "")))


def _duration(c: Conversion) -> None:
    # Data-Juicer rounds to whole seconds, and after a splitter it sees the pieces.
    c.bound("score.bounds.duration_s" if "split" in c.config else "videos.duration_s", "duration", slack=0.5)


def _sides(section: str, c: Conversion) -> None:
    for side in "width", "height":
        c.bound(f"{section}.{side}", side)


def _motion(c: Conversion) -> None:
    """From pixels, or diagonals, between two samples to percent of the diagonal a second."""
    size, diagonal = c.take("size"), 1.0
    if not c.take("relative", False):
        shape = size if isinstance(size, list) and len(size) == 2 else ASSUMED_SIZE
        short_side = size[0] if isinstance(size, list) and len(size) == 1 else size
        diagonal = math.hypot(*shape) * (short_side / min(shape) if isinstance(short_side, int) else 1)
        c.note(f"pixels were converted for a picture with a diagonal of {diagonal:.0f}; check the bound on a pilot")
    c.bound("score.bounds.motion_farneback", "score", 0.25, scale=100 * c.take("sampling_fps", 2) / diagonal)


def _text_area(c: Conversion) -> None:
    c.measure("text_area")
    c.bound("score.bounds.text_area", "area_ratio")
    c.note("only text that can be read is counted, so areas come out smaller")


def _aesthetic(c: Conversion) -> None:
    if "shunk031/aesthetics-predictor-v2-sac-logos" not in c.take(
        "hf_scorer_model", "shunk031/aesthetics-predictor-v2-sac-logos"
    ):
        raise NotCarried("only the LAION head on ViT-L/14 is known")
    c.measure("aesthetic")
    c.bound("score.bounds.aesthetic", "score", 0.4, 1, scale=10)


def _classifier(name: str, limit: str, default: float, c: Conversion) -> None:
    c.measure(name)
    c.set(f"content.{name}.frames", REDUCE_MODES[c.take("reduce_mode", "avg")])
    if model := c.take(f"hf_{name}_model"):
        c.set(f"content.{name}.model", model)
    c.given["max_score"] = c.take(limit, default)
    c.bound(f"score.bounds.{name}", "score")


def _similarity(c: Conversion) -> None:
    c.measure("text_similarity")
    c.note("it is measured, but CLIP's bounds do not fit embed.model; set score.bounds.text_similarity after a pilot")


def _split(detector: str, c: Conversion) -> None:
    if "split" in c.config:
        raise NotCarried("videos are split once, and an earlier operator does it")
    if detector == "fixed":
        length, shortest = c.take("split_duration", 10), c.take("min_last_split_duration", 0)
        c.set("clips", {"min_seconds": max(0.1, shortest), "target_seconds": length, "max_seconds": max(length, 15)})
    elif detector == "scene":
        detector = DETECTORS[c.take("detector", "ContentDetector")]
        if threshold := c.take("threshold"):
            c.set("split.threshold", threshold)
    c.set("split.detector", detector)


def _stretch(c: Conversion) -> None:
    c.bound("export.aspect_ratio", "ratio", "9/21", "21/9")
    c.set("export.fit", "stretch")


def _resize(c: Conversion) -> None:
    _sides("export", c)
    c.set("export.multiple_of", c.take("force_divisible_by", 2))


def _remove_watermark(c: Conversion) -> None:
    if c.take("roi_type", "ratio") != "ratio" or c.take("roi_key"):
        raise NotCarried("export.remove takes fixed regions as shares of the frame")
    regions = c.take("roi_strings", ["0,0,0.1,0.1"])
    c.set("export.remove", [[float(n) for n in region.strip("()[] ").split(",")] for region in regions])


def _ffmpeg(c: Conversion) -> None:
    if name := c.take("filter_name"):
        options = ":".join(f"{key}='{value}'" for key, value in c.take("filter_kwargs", {}).items())
        chain = c.config.get("export", {}).get("video_filters"), f"{name}={options}" if options else name
        c.set("export.video_filters", ",".join(filter(None, chain)))


def _with_server(*names: str) -> Callable[[Conversion], None]:
    def switch_on(c: Conversion) -> None:
        c.measure(*names)
        c.set("caption.backend", "ollama")
        c.note("it needs a server, so caption.backend is ollama")

    return switch_on


OPERATORS: dict[str, Callable[[Conversion], None]] = {
    "video_duration_filter": _duration,
    "video_resolution_filter": partial(_sides, "videos"),
    "video_aspect_ratio_filter": lambda c: c.bound("videos.aspect_ratio", "ratio", "9/21", "21/9"),
    "video_motion_score_filter": _motion,
    "video_ocr_area_ratio_filter": _text_area,
    "video_aesthetics_filter": _aesthetic,
    "video_aesthetic_filter": _aesthetic,
    "video_nsfw_filter": partial(_classifier, "nsfw", "max_score", 0.5),
    "video_watermark_filter": partial(_classifier, "watermark", "prob_threshold", 0.8),
    "video_frames_text_similarity_filter": _similarity,
    "video_split_by_duration_mapper": partial(_split, "fixed"),
    "video_split_by_key_frame_mapper": partial(_split, "keyframes"),
    "video_split_by_scene_mapper": partial(_split, "scene"),
    "video_resize_resolution_mapper": _resize,
    "video_resize_aspect_ratio_mapper": _stretch,
    "video_remove_watermark_mapper": _remove_watermark,
    "video_face_blur_mapper": lambda c: c.set("export.faces", "blur"),
    "video_ffmpeg_wrapped_mapper": _ffmpeg,
    "video_tagging_from_frames_mapper": lambda c: c.measure("tags"),
    "video_tagging_from_audio_mapper": lambda c: c.measure("audio_tags"),
    "video_captioning_from_frames_mapper": lambda c: c.measure("frame_captions"),
    "video_captioning_from_video_mapper": lambda c: c.set("caption.enabled", True),
    "video_captioning_from_audio_mapper": _with_server("sound_description"),
    "video_captioning_from_summarizer_mapper": _with_server(
        "caption", "frame_captions", "tags", "audio_tags", "summary"
    ),
    "video_deduplicator": lambda c: c.set("dedup.enabled", True),
    "ray_video_deduplicator": lambda c: c.set("dedup.enabled", True),
}


def convert(recipe: dict[str, Any]) -> Conversion:
    c = Conversion()
    if not isinstance(recipe.get("process"), list):
        raise ReelsiftError("this is no Data-Juicer recipe: it has no list `process`")
    dataset = recipe.get("dataset")
    listed = [entry.get("path") for entry in dataset.get("configs", [])] if isinstance(dataset, dict) else []
    if sources := [str(path) for path in (recipe.get("dataset_path"), *listed) if path]:
        c.set("sources", sources)
    if recipe.get("export_path"):
        c.set("out", str(Path(str(recipe["export_path"])).with_suffix("")))
    for step in recipe["process"]:
        for c.operator, given in step.items() if isinstance(step, dict) else [(str(step), None)]:
            _carry(c, given)
    if "export" in c.config:
        c.set("export.formats", ["data-juicer"])
    return c


def _carry(c: Conversion, given: Any) -> None:
    try:
        c.given = dict(given or {})
        if c.operator not in OPERATORS:
            raise NotCarried("reelsift has nothing like it")
        if c.take("reversed_range"):
            raise NotCarried("a bound cannot be reversed")
        OPERATORS[c.operator](c)
    except NotCarried as cause:
        c.note(f"NOT CARRIED OVER: {cause}")
    except (ValueError, TypeError, KeyError, AttributeError, ZeroDivisionError) as error:
        raise ReelsiftError(f"cannot read the parameters of {c.operator} ({error}): {given}") from None
    else:
        if left := [name for name, value in c.given.items() if name not in OF_NO_CONSEQUENCE and value is not None]:
            c.note(f"left out: {', '.join(map(str, left))}")


def import_recipe(path: Path) -> tuple[str, list[str]]:
    """The configuration as YAML, and the notes with which it begins."""
    c = convert(read_yaml(path))
    validate(c.config, f"the configuration made from {path}")
    header = ["Made from a Data-Juicer recipe. reelsift's own rules, review and de-duplication apply too.", *c.notes]
    comments = "".join(f"# {' '.join(line.split())}\n" for line in header)
    return comments + as_yaml(c.config), c.notes
