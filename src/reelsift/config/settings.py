"""Every setting, with its default and its description."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PrivateAttr, model_validator

from reelsift.config.content import Balance, Caption, ColumnName, Content, MayBeEmpty
from reelsift.config.experiments import Evaluation
from reelsift.config.export import Export, Rate
from reelsift.config.section import AnyCase, Bound, Names, Section, Separated
from reelsift.config.sources import Archive, Download, LicenceStatuses, Tables


def _names_a_pack(pattern: str) -> str:
    if set(re.findall(r"{(.*?)}", pattern)) != {"score", "video"}:
        raise ValueError("must hold the wildcards {score} and {video}, and no others")
    return pattern


PackPattern = Annotated[str, AfterValidator(_names_a_pack)]

QWEN_IN_OLLAMA = "qwen3-vl:4b-instruct"
QWEN_ON_THE_HUB = "Qwen/Qwen3-VL-4B-Instruct"


class Videos(Section):
    duration_s: Bound = Field(Bound(), description="Bounds on a video's length in seconds.")
    width: Bound = Field(Bound(), description="Bounds on its displayed width.")
    height: Bound = Field(Bound(), description="Bounds on its displayed height.")
    aspect_ratio: Bound = Field(Bound(), description="Bounds on displayed width over height.")
    fps: Bound = Field(Bound(), description="Bounds on its average frame rate.")


class Clips(Section):
    min_seconds: float = Field(2, ge=0.1, description="Shorter shots give no clip.")
    max_seconds: float = Field(15, gt=0, description="Longer shots are cut into even pieces.")
    target_seconds: float = Field(6, gt=0, description="The length those pieces aim at, which also scores best.")
    whole: bool = Field(False, description="Take each file, or each given span, as one clip of whatever length.")
    frames: int | None = Field(None, ge=1, description="Cut shots into pieces of this many frames instead.")
    fps: Rate | None = Field(None, description="The rate at which those are counted. Unset: each video's own.")

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if not self.min_seconds <= self.target_seconds <= self.max_seconds:
            raise ValueError(
                "min_seconds <= target_seconds <= max_seconds must hold, but they are "
                f"{self.min_seconds:g}, {self.target_seconds:g} and {self.max_seconds:g}"
            )
        return self


class Split(Section):
    detector: Annotated[Literal["reelsift", "adaptive", "content", "threshold", "fixed", "keyframes"], AnyCase] = Field(
        "reelsift", description="How shots are found. `fixed` cuts every `clips.target_seconds`."
    )
    threshold: float | None = Field(
        None, gt=0, description="The threshold of `adaptive`, `content` or `threshold`. Unset: PySceneDetect's own."
    )
    frame_size: int = Field(512, ge=128, le=1920, description="The longer side of the stored frames, in pixels.")
    decoder: Annotated[Literal["cpu", "nvdec"], AnyCase] = Field(
        "cpu", description="`nvdec` decodes on a GPU; the CPU takes the codecs that the card lacks."
    )
    stall_seconds: int = Field(
        120, ge=1, description="A video whose probe or decode makes no progress for this long is left to the next run."
    )


class Weights(Section):
    brightness: float = Field(25, ge=0, description="Weight of exposure in the rule score.")
    sharpness: float = Field(25, ge=0, description="Weight of sharpness.")
    motion: float = Field(20, ge=0, description="Weight of motion.")
    information: float = Field(15, ge=0, description="Weight of contrast.")
    length: float = Field(15, ge=0, description="Weight of being near `clips.target_seconds`.")

    @model_validator(mode="after")
    def _not_all_zero(self) -> Self:
        if not any(weight for _, weight in self):
            raise ValueError("at least one weight must be above 0")
        return self


class Reject(Section):
    dark: float | None = Field(20, description="Reject when `brightness` is below this; `null` turns a check off.")
    blown_out: float | None = Field(235, description="Reject when `brightness` is above this.")
    blank: float | None = Field(8, description="Reject when `contrast` is below this.")
    blurred: float | None = Field(15, description="Reject when `sharpness` is below this.")
    static: float | None = Field(0.15, description="Reject when `frame_difference` is below this.")
    shaking: float | None = Field(12, description="Reject when `shake` is above this.")


class Score(Section):
    min_score: float = Field(50, ge=0, le=100, description="The lowest rule score that goes on.")
    weights: Weights = Weights()
    reject: Reject = Reject()
    bounds: dict[str, Bound] = Field(
        {}, description="Bounds on any numeric column of `clips.parquet`, such as `{motion_lk: {min: 1}}`."
    )


class Caps(Section):
    candidates: int | None = Field(None, ge=1, description="Most candidates a video, spread over its length.")
    reviews: int | None = Field(None, ge=1, description="Most clips reviewed a video, the best by rule score.")
    selected: int | None = Field(None, ge=1, description="Most clips selected a video, the best scored.")


class Review(Section):
    backend: Annotated[Literal["builtin", "ollama", "openai", "transformers", "none"], AnyCase] = Field(
        "builtin", description="Who reviews. `builtin` uses the embedding model and needs no server."
    )
    model: str = Field(
        QWEN_IN_OLLAMA,
        description="The model's name. `transformers` takes a Hugging Face id or a local folder, and reads the default "
        f"as `{QWEN_ON_THE_HUB}`.",
    )
    model_label: str = Field("", description="Any word. It tells apart two models that look alike from outside.")
    url: str | None = Field(
        None, pattern=r"^https?://[^/@?#\s]+(/[^?#\s]*)?$", description="The server. Unset: each job starts its own."
    )
    server_command: Names = Field(
        [], description="With `openai` and no URL, the words that start a server: `{port}`, `{model}` and "
        "`{model_path}` are filled in."
    )  # fmt: skip
    models_dir: str | None = Field(
        None, description="The model folder of a job's own Ollama. Unset: `$OLLAMA_MODELS`, else `~/.ollama/models`."
    )
    api_key_env: str = Field(
        "OPENAI_API_KEY", pattern=r"^[A-Z_][A-Z0-9_]*$", description="The environment variable that holds the key."
    )
    images: Annotated[Literal["frames", "sheet"], AnyCase] = Field(
        "frames", description="Send six frames, or one contact sheet of them."
    )
    context_tokens: int = Field(8192, ge=128, description="Ollama's context. One that is too short stops the job.")
    max_answer_tokens: int = Field(512, ge=1, description="The longest answer. Thinking models need thousands.")
    concurrency: int | None = Field(None, ge=1, le=256, description="Requests in flight. Unset: 2, or 16 for `openai`.")
    timeout_seconds: float = Field(300, gt=0, description="How long one request may take.")
    startup_seconds: float = Field(900, gt=0, description="How long a job's own server may take to start.")
    attempts: int = Field(6, ge=1, description="Tries of a request that meets a passing fault, with back-off.")
    min_score: float = Field(70, ge=0, le=100, description="The lowest review score that goes on.")
    min_confidence: float = Field(0.65, ge=0, le=1, description="Less sure answers go to `review_required.csv`.")
    _journal_names: dict[str, str] = PrivateAttr({})  # By back end. A run's plan fills it in.

    @model_validator(mode="after")
    def _server_is_named(self) -> Self:
        if self.backend == "openai" and not (self.url or self.server_command):
            raise ValueError("the openai backend needs review.url or review.server_command")
        if self.server_command and not any("{port}" in word for word in self.server_command):
            raise ValueError("server_command must pass {port} to the server")
        return self

    @property
    def name_in_journals(self) -> str:
        return self._journal_names.get(self.backend, self.model)

    def with_journal_names(self, names: dict[str, str]) -> Self:
        named = self.model_copy()
        named._journal_names = names
        return named

    @property
    def starts_server(self) -> bool:
        return self.backend in ("ollama", "openai") and not self.url

    @property
    def transformers_model(self) -> str:
        """Worked out late, since an experiment or `caption.backend` may change the back end and keep the model."""
        return QWEN_ON_THE_HUB if self.model == QWEN_IN_OLLAMA else self.model

    @property
    def fetches_from_hub(self) -> bool:
        return self.backend == "openai" and any("{model_path}" in word for word in self.server_command)


class Embed(Section):
    enabled: bool = Field(True, description="`false` leaves de-duplication to hashes.")
    model: str = Field("timm/ViT-B-16-SigLIP2", description="An open_clip model: a Hugging Face id or a local folder.")


class Dedup(Section):
    enabled: bool = Field(True, description="`false` keeps duplicates.")
    reference: Names = Field([], description="SOURCEs whose matches are removed, such as a benchmark's test set.")
    min_cosine: float = Field(0.85, gt=0, le=1, description="Clips whose embeddings are this close are compared.")
    max_hash_distance: float = Field(
        8, ge=0, le=24, description="So are clips whose dHashes differ by at most this many bits a frame."
    )
    min_likeness: float = Field(
        0.9, gt=0, le=1, description="Compared clips are duplicates if their frames correlate this well and move alike."
    )


class Packs(Section):
    cpu_videos: int | None = Field(None, ge=1, description="Videos in a CPU job. Unset: minutes of work.")
    gpu_videos: int | None = Field(None, ge=1, description="Most videos in a GPU job. Unset: four CPU jobs' worth.")


class Cluster(Section):
    account: str | None = Field(None, description="The Slurm account. Unset: the profile's, or your default one.")
    cpu_partition: str | None = Field(
        None, description="The partition of jobs without a GPU. Unset: the profile's, or `cpu`."
    )
    gpu_partition: str | None = Field(
        None, description="The partition of jobs with one. Unset: the profile's, or `gpu`."
    )
    gpu_type: str | None = Field(
        None, pattern=r"^[\w.-]+$", description="The GPU type, such as `a100` or `a100-80gb`. Unset: any."
    )
    transfer_partition: str | None = Field(None, description="Where downloads run. Unset: on the submit host.")
    cpu_threads: int = Field(4, ge=1, description="Cores of a CPU job.")
    max_minutes: int = Field(1440, ge=1, description="The most time that any job asks for: the partitions' limit.")
    gpu_threads: int = Field(8, ge=1, description="Cores of a GPU job.")


class Settings(Section):
    sources: Names = Field(
        [], description="Files, folders, globs, URLs, tables and `ia:QUERY`. `demo:` is the demo footage."
    )
    out: str = Field("results", min_length=1, description="The results folder.")
    sample: int | None = Field(None, ge=1, description="Run only this many videos, and project the whole job.")
    licences: LicenceStatuses = Field(
        [], description="Only videos whose licence is among these: `public domain`, `open`, `restricted`, `unknown`."
    )
    archive: Archive = Archive()
    tables: Tables = Tables()
    download: Download = Download()
    videos: Videos = Videos()
    clips: Clips = Clips()
    split: Split = Split()
    score: Score = Score()
    measures: Annotated[list[Annotated[str, AnyCase]], Separated] = Field(
        [], description="Optional measures, such as `[text_area, faces]`: see docs/content.md."
    )
    rule_columns: Annotated[dict[ColumnName, PackPattern], MayBeEmpty] = Field(
        {}, description="Column → the output of your own rule that gives it for each pack: see docs/usage.md."
    )
    content: Content = Content()
    caps: Caps = Caps()
    review: Review = Review()
    embed: Embed = Embed()
    dedup: Dedup = Dedup()
    caption: Caption = Caption()
    balance: Balance = Balance()
    export: Export = Export()
    decisions: Names = Field([], description="Files of people's decisions, besides those in `decisions/`.")
    evaluation: Evaluation = Evaluation()
    packs: Packs = Packs()
    cluster: Cluster = Cluster()
    experiments: Annotated[dict[str, dict[str, Any]], BeforeValidator(lambda value: value or {})] = Field(
        {}, description="Name → overrides, and perhaps a `grid` of them. Results go to `experiments/NAME/`."
    )

    @model_validator(mode="after")
    def _embeddings_exist(self) -> Self:
        if self.export.embeddings and not self.embed.enabled:
            raise ValueError("export.embeddings needs embed.enabled")
        return self

    def with_fitted_clips(self) -> Self:
        """A fixed frame count at export sets the clips' length, unless the user has."""
        cutting = self.export.cutting
        step, frames = cutting.frame_form
        if step or not self.export.fit_clips or self.clips != Clips():
            return self
        seconds = dict.fromkeys(
            ("min_seconds", "target_seconds", "max_seconds"), max(0.1, frames / (cutting.fps or 25))
        )
        return self.model_copy(update={"clips": Clips(frames=frames, fps=cutting.fps, **seconds)})
