"""The settings of captions, of the optional measures and of balance."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, model_validator

from reelsift.config.section import AnyCase, Names, OneOrMany, Section

LAION_HEAD = (
    "https://github.com/christophschuhmann/improved-aesthetic-predictor/raw/refs/heads/main/"
    "sac+logos+ava1-l14-linearMSE.pth"
)
LAION_HEAD_SHA256 = "21dd590f3ccdc646f0d53120778b296013b096a035a2718c9cb0d511bff0f1e0"
SMALL_CAPTIONER = "HuggingFaceTB/SmolVLM2-256M-Video-Instruct"


def _text_of_file(value: Any) -> Any:
    """The text becomes part of the frozen plan, so an edit of the file cannot reach a run that has begun."""
    if not (isinstance(value, dict) and list(value) == ["file"]):
        return value
    try:
        return Path(str(value["file"])).expanduser().read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise ValueError(f"cannot read {value['file']} as UTF-8 text ({error})") from None


def _lines(value: Any) -> Any:
    text = _text_of_file(value)
    return [line for line in text.splitlines() if line.strip()] if isinstance(text, str) else text


def names_local_path(model: str) -> bool:
    return model.startswith(("/", "~", ".")) or Path(model).exists()


def _absolute_if_local(model: str) -> str:
    return str(Path(model).expanduser().absolute()) if names_local_path(model) else model


Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Text = Annotated[Words, BeforeValidator(_text_of_file, json_schema_input_type=str | dict[Literal["file"], str])]
ModelName = Annotated[Words, AfterValidator(_absolute_if_local)]
ColumnName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_]*$")]
MayBeEmpty = BeforeValidator(lambda value: value or {})


class Caption(Section):
    enabled: bool = Field(False, description="Write `caption` and `caption_short` for the selected clips.")
    backend: Annotated[Literal["builtin", "ollama", "openai", "transformers"] | None, AnyCase] = Field(
        None, description="`builtin`, or another back end with the server and model of `review`. Unset: as review."
    )
    builtin_model: ModelName = Field(
        SMALL_CAPTIONER, description="The transformers model that `builtin` captions with."
    )
    language: Words = Field("English", description="The language of all that a model writes.")
    prompt: Text | None = Field(
        None, description="What `caption` asks: text, or `{file: PATH}`. Unset: the shipped one."
    )
    short_prompt: Text | None = Field(None, description="The same for `caption_short`.")
    frame_prompt: Text | None = Field(None, description="The same for `frame_captions`.")
    summary_prompt: Text | None = Field(None, description="The same for `summary`.")


class Question(Section):
    prompt: Text = Field(description="The question.")
    type: Annotated[Literal["text", "boolean", "number", "choice"], AnyCase] = Field("text", description="Its answer.")
    choices: Names = Field([], description="The answers that a `choice` may have.")

    @model_validator(mode="after")
    def _choices_belong(self) -> Self:
        if (self.type == "choice") != bool(self.choices):
            raise ValueError("`type: choice` and `choices` go together")
        return self


class Classifier(Section):
    model: ModelName = Field(description="A transformers image classifier: a Hugging Face id or a local folder.")
    label: Words = Field(description="The class whose probability is the score: its name or its number.")
    frames: Annotated[Literal["mean", "max", "min"], AnyCase] = Field("mean", description="Over the clip's frames.")


def _like(field: str, default: str) -> Any:
    return Field(default, description=Classifier.model_fields[field].description)


class Nsfw(Classifier):
    model: ModelName = _like("model", "Falconsai/nsfw_image_detection")
    label: Words = _like("label", "1")
    frames: Annotated[Literal["mean", "max", "min"], AnyCase] = _like("frames", "max")


class Watermark(Classifier):
    model: ModelName = _like("model", "amrul-hzz/watermark_detector")
    label: Words = _like("label", "1")


class Aesthetic(Section):
    model: ModelName = Field(
        "timm/vit_large_patch14_clip_224.openai", description="The open_clip model under the head."
    )
    head: ModelName = Field(LAION_HEAD, description="The head's weights: a URL or a local file.")
    sha256: Annotated[str, AnyCase] = Field(LAION_HEAD_SHA256, description="The hash that this file must have.")


class Content(Section):
    measure_rejected: bool = Field(False, description="Give rejected clips the measures that precede review, too.")
    keep: Annotated[dict[str, Annotated[Names, OneOrMany]], MayBeEmpty] = Field(
        {}, description="Text column → the values that go on, such as `{camera_motion: [pan, zoom]}`."
    )
    questions: Annotated[dict[ColumnName, Question], MayBeEmpty] = Field(
        {}, description="Column → `{prompt, type, choices}`. Types: `text`, `boolean`, `number`, `choice`."
    )
    topics: Annotated[dict[ColumnName, Words], MayBeEmpty] = Field(
        {}, description="Column → what the picture should show, such as `{cooking: people cooking}`."
    )
    classifiers: Annotated[dict[ColumnName, Classifier], MayBeEmpty] = Field(
        {}, description="Column → `{model, label, frames}`: further image classifiers."
    )
    vocabulary: Annotated[
        Annotated[list[Words], Field(min_length=2)] | None,
        BeforeValidator(_lines, json_schema_input_type=list[str] | dict[Literal["file"], str] | None),
    ] = Field(None, description="What `tags` chooses from: a list, or `{file: PATH}` with one a line. Unset: shipped.")
    compared_caption: Annotated[Literal["caption", "caption_short", "given_caption"], AnyCase] = Field(
        "caption", description="The column that `text_similarity` and `caption_is_true` judge."
    )
    speech_model: ModelName = Field("openai/whisper-small", description="The Whisper model of `speech`.")
    speech_language: Words | None = Field(None, description="The spoken language, such as `en`. Unset: detected.")
    audio_model: ModelName = Field(
        "MIT/ast-finetuned-audioset-10-10-0.4593", description="The transformers audio classifier of `audio_tags`."
    )
    aesthetic: Aesthetic = Aesthetic()
    nsfw: Nsfw = Nsfw()
    watermark: Watermark = Watermark()


class Balance(Section):
    caps: Annotated[dict[str, Annotated[int, Field(ge=1)]], MayBeEmpty] = Field(
        {}, description="Column → most clips selected for each of its values, such as `{source: 50, tag: 1000}`."
    )
    clusters: int | None = Field(None, ge=2, description="Sort the clips by embedding into a column `cluster`.")
    best_hours: float | None = Field(None, gt=0, description="Select only this many hours, the best first.")
    best_by: str = Field("final_score", description="The numeric column that says which clips are best.")
