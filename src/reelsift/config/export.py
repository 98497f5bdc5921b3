"""The `export` settings."""

import re
from fractions import Fraction
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from reelsift.config.section import AnyCase, Bound, OneOrMany, Section, Separated

Format = Literal[
    "folder", "videofolder", "webdataset", "opensora", "easyanimate", "data-juicer", "internvid", "msrvtt",
    "video-chatgpt", "youku", "panda70m",
]  # fmt: skip
PRESETS: dict[str, dict[str, Any]] = {
    "wan": {"fps": 16.0, "frames": "81", "multiple_of": 16, "buckets": ["832x480", "480x832", "624x624"]},
    "hunyuanvideo": {"fps": 24.0, "frames": "129", "multiple_of": 16, "buckets": ["960x544", "544x960", "720x720"]},
    "ltx": {"fps": 25.0, "frames": "121", "multiple_of": 32, "buckets": ["768x512", "512x768", "640x640"]},
    "cogvideox": {"fps": 8.0, "frames": "49", "multiple_of": 16, "buckets": ["720x480"]},
}
SMALLEST_SIDE, LARGEST_SIDE = 16, 8192
WIDEST_ASPECT = 20


def exact_rate(fps: float) -> Fraction:
    """23.976 and its kin stand for the NTSC rates."""
    ntsc = Fraction(round(fps * 1.001) * 1000, 1001)
    return ntsc if abs(ntsc - fps) < 0.005 and fps != round(fps) else Fraction(fps).limit_denominator(1001)


def bucket_size(bucket: str) -> tuple[int, int]:
    width, height = bucket.split("x")
    return int(width), int(height)


def _quotient(value: Any) -> Any:
    match = re.fullmatch(r"\s*([\d.]+)\s*[:/]\s*([\d.]*[1-9][\d.]*)\s*", value) if isinstance(value, str) else None
    return float(match[1]) / float(match[2]) if match else value


def _aspect(ratio: float) -> float:
    if not 1 / WIDEST_ASPECT <= ratio <= WIDEST_ASPECT:
        raise ValueError("should be width over height, such as 1.5 or '16:9' (YAML misreads 16:9 without its quotes)")
    return ratio


def _frames(text: str) -> str:
    if not re.fullmatch(r"[1-9]\d*(n(\+\d+)?)?", text := text.replace(" ", "").lower()):
        raise ValueError("should be a count such as 81, or a form such as 4n+1")
    return text


def _bucket(text: str) -> str:
    text = text.replace(" ", "").lower().replace("\N{MULTIPLICATION SIGN}", "x")
    if not re.fullmatch(r"\d+x\d+", text) or not all(SMALLEST_SIDE <= s <= LARGEST_SIDE for s in bucket_size(text)):
        raise ValueError(f"should be WIDTHxHEIGHT, such as 832x480, with sides of {SMALLEST_SIDE} to {LARGEST_SIDE}")
    return text


def _region(box: list[float]) -> list[float]:
    if len(box) != 4 or not (0 <= box[0] < box[2] <= 1 and 0 <= box[1] < box[3] <= 1):
        raise ValueError("should be [left, top, right, bottom] as shares of the frame, from 0 to 1")
    return box


def _regions(value: Any) -> Any:
    is_one = isinstance(value, list) and value and not isinstance(value[0], list)
    return [value] if is_one else value or []


Rate = Annotated[float, BeforeValidator(_quotient), Field(gt=0.01, le=240)]
Aspect = Annotated[float, BeforeValidator(_quotient), AfterValidator(_aspect)]
Regions = Annotated[list[Annotated[list[float], AfterValidator(_region)]], BeforeValidator(_regions)]


class AspectBound(Bound):
    min: Aspect | None = None
    max: Aspect | None = None


class Splits(Section):
    validation: float = Field(0, ge=0, lt=1, description="The share of source videos that go to validation.")
    test: float = Field(0, ge=0, lt=1, description="The share that go to test.")
    seed: int = Field(0, description="Another seed gives other splits.")

    @model_validator(mode="after")
    def _leaves_training_data(self) -> Self:
        if self.validation + self.test >= 1:
            raise ValueError("validation and test leave nothing to train on")
        return self


class Cutting(Section):
    """The settings that bear on a clip's file."""

    preset: Annotated[Literal["wan", "hunyuanvideo", "ltx", "cogvideox"] | None, AnyCase] = Field(
        None, description="`wan`, `hunyuanvideo`, `ltx` or `cogvideox`: sets rate, frames and size, where unset."
    )
    fps: Rate | None = Field(None, description="The frame rate, by dropping or repeating frames. Unset: every frame.")
    frames: Annotated[str, AfterValidator(_frames)] | None = Field(
        None, description="A frame count, such as `81`, or a form, such as `4n+1`."
    )
    width: Bound = Field(Bound(), description="Bounds on the width, met by scaling.")
    height: Bound = Field(Bound(), description="Bounds on the height, met by scaling.")
    multiple_of: int = Field(2, ge=2, le=256, multiple_of=2, description="Both sides are divisible by this.")
    aspect_ratio: AspectBound = Field(AspectBound(), description="Bounds on width over height.")
    aspect_buckets: Annotated[list[Aspect], OneOrMany] = Field(
        [], description="Each clip gets the nearest of these aspect ratios, such as `['16:9', '1:1']`."
    )
    buckets: Annotated[list[Annotated[str, AfterValidator(_bucket)]], OneOrMany] = Field(
        [], description="Each clip gets one of these sizes, such as `[832x480, 480x832]`."
    )
    fit: Annotated[Literal["crop", "pad", "stretch"], AnyCase] = Field(
        "crop", description="How a picture gets another aspect ratio."
    )
    crop_bars: bool | None = Field(None, description="Crop black bars. Unset: only with a preset.")
    deinterlace: Annotated[Literal["flagged", "always", "never"], AnyCase] = Field(
        "flagged", description="Which frames are de-interlaced."
    )
    codec: Annotated[Literal["h264", "h265", "copy"], AnyCase] = Field(
        "h264", description="`copy` keeps the source's pictures, and moves each clip inward to key frames."
    )
    crf: int = Field(18, ge=0, le=51, description="The quality: lower is better and larger.")
    bit_rate_kbps: int | None = Field(None, ge=10, le=1_000_000, description="A video bit rate, in place of `crf`.")
    speed: Annotated[Literal["ultrafast", "veryfast", "fast", "medium", "slow"], AnyCase] = Field(
        "medium", description="The encoder's effort: faster gives larger files."
    )
    encoder: Annotated[Literal["cpu", "nvenc"], AnyCase] = Field(
        "cpu", description="`nvenc` encodes on a GPU; the CPU stands in where the card has no encoder."
    )
    audio: bool = Field(True, description="`false` leaves the sound out.")
    faces: Annotated[Literal["keep", "blur", "pixelate"], AnyCase] = Field("keep", description="What is done to faces.")
    pixelate: Regions = Field([], description="Regions to pixelate: `[left, top, right, bottom]`, from 0 to 1.")
    remove: Regions = Field([], description="Regions with a watermark, which are painted over from their edges.")
    remove_overlays: bool = Field(False, description="Paint over the regions in the column `overlays` too.")
    video_filters: str | None = Field(None, description="An FFmpeg filter chain, applied last, such as `hqdn3d`.")
    audio_filters: str | None = Field(None, description="An FFmpeg filter chain for the sound, such as `loudnorm`.")

    @property
    def frame_form(self) -> tuple[int, int]:
        """Counts are `step * n + offset`. A fixed count has step 0."""
        step, is_form, offset = (self.frames or "1n").partition("n")
        return (int(step), int(offset or 0)) if is_form else (0, int(step))

    @property
    def has_size_rules(self) -> bool:
        bounds = self.width, self.height, self.aspect_ratio
        return bool(self.buckets or self.aspect_buckets or any(bound.min or bound.max for bound in bounds))

    def side_range(self, bound: Bound) -> tuple[int, int]:
        """The least and the most that a side may be."""
        step = self.multiple_of
        least, most = max(bound.min or 0, SMALLEST_SIDE), min(LARGEST_SIDE if bound.max is None else bound.max, 1e6)
        return int(-(-least // step) * step), int(most // step * step)

    @model_validator(mode="after")
    def _can_be_met(self) -> Self:
        step = self.cutting.multiple_of
        for name, bound in ("width", self.width), ("height", self.height):
            least, most = self.cutting.side_range(bound)
            if least > most:
                raise ValueError(f"no {name} within its bounds is a multiple of {step} and at least 16")
        if self.buckets and self.model_copy(update={"buckets": []}).has_size_rules:
            raise ValueError("buckets fix the size; leave out width, height, aspect_ratio and aspect_buckets")
        if self.aspect_buckets and self.aspect_ratio != AspectBound():
            raise ValueError("set aspect_ratio or aspect_buckets, not both")
        for bucket in self.cutting.buckets:
            if any(side % step for side in bucket_size(bucket)):
                raise ValueError(f"the sides of the bucket {bucket} are not multiples of {step}")
        for name, field in Cutting.model_fields.items() if self.codec == "copy" else ():
            if name not in ("codec", "audio", "audio_filters") and getattr(self, name) not in (field.default, False):
                raise ValueError(f"codec: copy leaves the pictures as they are, so it cannot be used with {name}")
        return self

    @property
    def cutting(self) -> "Cutting":
        """These settings alone, with the preset's values for those that are unset."""
        values = {name: getattr(self, name) for name in Cutting.model_fields}
        for name, value in PRESETS.get(self.preset or "", {}).items():
            if not (self.has_size_rules if name == "buckets" else values[name] != Cutting.model_fields[name].default):
                values[name] = value
        values["crop_bars"] = bool(self.preset) if self.crop_bars is None else self.crop_bars
        values["preset"] = None
        return Cutting.model_construct(**values)


class Export(Cutting):
    formats: Annotated[list[Annotated[Format, AnyCase]], Separated] = Field(
        [], description="The layouts to write, such as `[folder, webdataset]`. Empty: timestamps only."
    )
    fit_clips: bool = Field(
        True, description="With a fixed frame count and `clips` unset, split makes clips of just that length."
    )
    splits: Splits = Splits()
    shard_mb: float = Field(1000, gt=0, description="The largest `webdataset` shard, unless one clip is larger.")
    interleave: Annotated[Literal["none", "captions", "speech", "both"], AnyCase] = Field(
        "none", description="What `data-juicer` rows interleave with a clip's frames."
    )
    embeddings: bool = Field(False, description="Write `embeddings.npy`, with a row for each row of the manifest.")

    @property
    def needs_stills(self) -> bool:
        return self.interleave != "none" and "data-juicer" in self.formats
