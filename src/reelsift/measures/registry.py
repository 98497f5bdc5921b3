"""The optional measures. A new one is a file with a function from settings to a `Measure`, and a line here."""

from collections.abc import Callable

from reelsift.config.section import suggest
from reelsift.config.settings import Settings
from reelsift.errors import ReelsiftError
from reelsift.measures import (
    aesthetic,
    audio_tags,
    captions,
    classifier,
    faces,
    flow,
    overlays,
    questions,
    similarity,
    sound,
    speech,
    subtitles,
    summary,
    tags,
    text_area,
)  # fmt: skip
from reelsift.measures.measure import Measure, MeasureStage
from reelsift.models.hub import Fetchable

MEASURES: dict[str, Callable[[Settings], Measure]] = {
    "optical_flow": flow.optical_flow,
    "overlays": overlays.overlays,
    "faces": faces.faces,
    "tags": tags.tags,
    "topics": tags.topics,
    "text_similarity": similarity.text_similarity,
    "nsfw": lambda settings: classifier.classifier("nsfw", settings.content.nsfw),
    "watermark": lambda settings: classifier.classifier("watermark", settings.content.watermark),
    "text_area": text_area.text_area,
    "aesthetic": aesthetic.aesthetic,
    "sound": sound.sound,
    "subtitles": subtitles.subtitles,
    "speech": speech.speech,
    "audio_tags": audio_tags.audio_tags,
    "questions": questions.questions,
    "caption": captions.caption,
    "caption_is_true": questions.caption_is_true,
    "frame_captions": captions.frame_captions,
    "sound_description": summary.sound_description,
    "summary": summary.summary,
}
ALWAYS_MEASURED = ["camera_motion"]
ONLY_IMPLIED = ["sound", "questions"]
STAGES: tuple[MeasureStage, ...] = ("measure", "sound", "caption")


def known_names() -> list[str]:
    return [name for name in (*ALWAYS_MEASURED, *MEASURES, *questions.shipped_questions()) if name not in ONLY_IMPLIED]


def measures_of(settings: Settings, *stages: str) -> list[Measure]:
    """Those that are switched on, of these stages or of all, in the order in which they are taken."""
    content = settings.content
    for name in settings.measures:
        if name not in known_names():
            raise ReelsiftError(f"in the configuration: measures: '{name}' is unknown; {suggest(name, known_names())}")
    implied = {
        "caption": settings.caption.enabled,
        "topics": content.topics,
        "questions": questions.asked(settings),
        "overlays": settings.export.remove_overlays,
    }
    names = [name for name in MEASURES if name in settings.measures or implied.get(name)]
    found: dict[str, Measure] = {}
    while names:
        measure = MEASURES[names.pop()](settings)
        found[measure.name] = measure
        names += measure.needs
    own = map(classifier.classifier, content.classifiers, content.classifiers.values())
    ordered = sorted([*found.values(), *own], key=lambda m: (STAGES.index(m.stage), m.rank, m.name))
    return [measure for measure in ordered if measure.stage in (stages or STAGES)]


def columns_of(settings: Settings) -> dict[str, type]:
    """What the measures add to clips.parquet."""
    shown = [measure for measure in measures_of(settings) if measure.name != "sound"]
    return {name: kind for measure in shown for name, kind in measure.columns.items()}


def journals_of(settings: Settings, *stages: str) -> list[str]:
    return [measure.journal for measure in measures_of(settings, *stages)]


def models_of(settings: Settings, *stages: str) -> list[Fetchable]:
    return [model for measure in measures_of(settings, *stages) for model in measure.models]
