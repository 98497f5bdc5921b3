"""What the sources are, and which could not be used."""

from typing import Any

from reelsift.reports.pages.charts import commonest, has_cause, histogram, resolutions
from reelsift.reports.results import Results
from reelsift.reports.thumbnails import MOST_CHARACTERS, Gallery

MOST_CAUSES, EXAMPLES = 12, 20


def content(results: Results, gallery: Gallery) -> dict[str, Any]:
    videos = results.videos
    readable, troubled = videos[videos["status"] == "ok"], videos[videos["reason"] != ""]
    # A bound's reason starts with the video's own value.
    cause = troubled["reason"].str.replace(r"(?s):.*| \S+ is (?:below|above) videos\..*", "", regex=True)
    troubles = []
    for (status, name), count in (
        troubled.assign(cause=cause).value_counts(["status", "cause"]).head(MOST_CAUSES).items()
    ):
        examples = troubled[(troubled["status"] == status) & has_cause(cause, name)].head(EXAMPLES)
        texts = (examples[column].str.slice(0, MOST_CHARACTERS) for column in ("source", "reason"))
        troubles.append((status, name[:MOST_CHARACTERS], int(count), list(zip(*texts, strict=True))))
    return {
        "troubles": troubles,
        "lengths": histogram(readable["duration_s"]),
        "makeup": {
            "Resolution": resolutions(readable),
            "Codec": commonest(readable["codec"]),
            "Frames a second": commonest(readable["fps"].dropna().round().astype(int)),
        },
    }
