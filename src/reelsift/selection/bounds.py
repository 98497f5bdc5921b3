"""Bounds that users set on the columns of clips."""

from collections import Counter
from collections.abc import Collection

from reelsift.config.section import suggest
from reelsift.config.settings import Settings
from reelsift.errors import ReelsiftError
from reelsift.measures.basic import COLUMNS
from reelsift.measures.captions import CAMERA
from reelsift.measures.questions import asked
from reelsift.measures.registry import MEASURES, columns_of, known_names, measures_of
from reelsift.storage.journal import COSTS

VIDEO_COLUMNS = ["width", "height", "fps"]
SPAN_COLUMNS = ["start_frame", "end_frame", "start_s", "end_s", "duration_s"]
REVIEW_COLUMNS = ["review_score", "review_confidence", "final_score"]
NUMERIC_COLUMNS = [
    *SPAN_COLUMNS, *VIDEO_COLUMNS, *(name for name, kind in COLUMNS.items() if kind is float), "rule_score",
    *REVIEW_COLUMNS,
]  # fmt: skip
TEXT_COLUMNS = [name for name, kind in COLUMNS.items() if kind is str]
RESERVED_COLUMNS = {
    *NUMERIC_COLUMNS, *TEXT_COLUMNS, *COSTS, "clip_id", "video_id", "source", "verdict", "reason", "duplicate_of",
    "review_accepted", "review_reason", "caption", "given_caption", "cluster", "title", "licence", "licence_url",
    "licence_status", "attribution", "key", "context", "model", "unreadable", "source_stamp", "frames_key",
    "frames_file", "frames_offset", "still_sizes", "traces_file", "trace_offset", "trace_steps", "human_verdict",
    "machine_verdict", "machine_reason", "caption_is_edited", "subtitle_url", "subtitle_file", "subtitle_version",
    "scans_file", "given_span", "is_whole",
}  # fmt: skip


def table_columns(settings: Settings) -> dict[str, bool]:
    """The columns that the settings name and that only the user's tables can bring: whether each is to be numeric."""
    named = dict.fromkeys([*settings.content.keep, *settings.balance.caps], False)
    named |= dict.fromkeys([*settings.score.bounds, settings.balance.best_by], True)
    ours = {*RESERVED_COLUMNS, *columns_of(settings), *settings.rule_columns}
    return {name: is_numeric for name, is_numeric in named.items() if name not in ours}


def check_columns(settings: Settings, in_tables: Collection[str] = ()) -> None:
    content, balance, added = settings.content, settings.balance, columns_of(settings)
    counts = Counter(column for measure in measures_of(settings) for column in measure.columns)
    for column in (*content.questions, *content.topics, *content.classifiers):
        if column in RESERVED_COLUMNS or counts[column] > 1 or column in MEASURES:
            raise ReelsiftError(f"in the configuration: content: the name '{column}' is taken; choose another")
    if taken := sorted(settings.rule_columns.keys() & {*RESERVED_COLUMNS, *added}):
        raise ReelsiftError(f"in the configuration: rule_columns: the name '{taken[0]}' is taken; choose another")
    numeric = [*NUMERIC_COLUMNS, *settings.rule_columns, *(name for name, kind in added.items() if kind is not str)]
    text = [*TEXT_COLUMNS, *(name for name, kind in added.items() if kind is str)]
    for key, columns, kind, known in [
        ("score.bounds", list(settings.score.bounds), "numeric", numeric),
        ("balance.best_by", [balance.best_by], "numeric", numeric),
        ("content.keep", list(content.keep), "text", text),
        ("balance.caps", list(balance.caps), "known", [*text, *numeric, "source", "video_id", "cluster", "tag"]),
    ]:
        for column in (column for column in columns if column not in (*known, *in_tables)):
            is_off = column in known_names() and column not in (*numeric, *text)
            hint = "add it to `measures`" if is_off else suggest(column, [*known, *in_tables])
            raise ReelsiftError(f"in the configuration: {key}: '{column}' is not a {kind} column; {hint}")
    _check_kept_values(settings)
    if balance.clusters and not settings.embed.enabled:
        raise ReelsiftError("in the configuration: balance.clusters needs embed.enabled")
    for column, is_on, mend in (
        ("cluster", balance.clusters, "balance.clusters"),
        ("tag", "tag" in added, "the measure tags"),
    ):
        if column in balance.caps and not is_on:
            raise ReelsiftError(f"in the configuration: balance.caps.{column} needs {mend}")


def _check_kept_values(settings: Settings) -> None:
    """A mistyped value would reject every clip."""
    choices = {"camera_motion": list(CAMERA), **{name: question.choices for name, question in asked(settings).items()}}
    for column, values in settings.content.keep.items():
        known = [choice.lower() for choice in choices.get(column, [])]
        for value in (value for value in values if known and value.strip().lower() not in known):
            raise ReelsiftError(
                f"in the configuration: content.keep: {column} is never '{value}'; {suggest(value, known)}"
            )
