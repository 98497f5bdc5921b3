"""The data-set card."""

import re
from typing import Any

import pandas as pd
import yaml

from reelsift.addresses import without_local_folders
from reelsift.config.settings import Settings
from reelsift.selection.rules import causes

LONGEST_TABLE = 30
TEXT = """# Video clips

{clips:,} clips from {videos:,} videos, {minutes:,.1f} minutes in all, made with reelsift.
`manifest.parquet` lists them. Formats: {formats}.

## Counts

{splits}
No source video, and no footage that was found twice, is in two splits.

{sizes}
{captioned:,} clips have a caption.{stale}

## Selected clips that were left out

{left_out}
## Licences and attribution

Licences are as the sources state them, and were not verified. `attribution.csv` credits each source.

{licences}
## Settings

```yaml
{settings}```

## Provenance

```yaml
{provenance}```
"""


def card(samples: pd.DataFrame, left_out: pd.DataFrame, settings: Settings, provenance: dict[str, Any]) -> str:
    sizes = samples["width"].astype("str") + "x" + samples["height"].astype("str")
    stale = int(samples["has_stale_caption"].sum())
    reasons = [[cause, f"{count:,}"] for cause, count in causes(left_out["reason"]).items()]
    # The card gets passed on, so it leaves out the settings that name sources and servers.
    shown = settings.model_dump(include={"videos", "clips", "split", "score", "caps", "export"})
    shown["export"] |= settings.export.cutting.model_dump(exclude={"preset"})
    shown["review"] = settings.review.model_dump(include={"backend", "min_score", "min_confidence"})
    shown["dedup"] = settings.dedup.model_dump(exclude={"reference"})
    origin = {"versions": provenance["versions"], "models": provenance["models"]}
    return TEXT.format(
        clips=len(samples),
        videos=samples["video_id"].nunique(),
        minutes=samples["duration_s"].sum() / 60,
        formats=", ".join(f"`{name}`" for name in settings.export.formats),
        splits=_counts(samples, samples["split"], "split"),
        sizes=_counts(samples, sizes, "size"),
        captioned=int((samples["caption"] != "").sum()),
        stale=f" {stale:,} of those describe a longer clip than the one that was exported." if stale else "",
        left_out="`left_out.csv` names them.\n\n" + _table(["cause", "clips"], reasons) if reasons else "None.\n",
        licences=_counts(samples, samples["licence"].replace("", "not stated"), "licence"),
        settings=yaml.safe_dump(_shareable(shown), sort_keys=False, default_flow_style=None, allow_unicode=True),
        provenance=yaml.safe_dump(_shareable(origin), sort_keys=False),
    )


def _shareable(value: Any) -> Any:
    """The same nested values without local folders, such as that of a model or of a filter's colour table."""
    if isinstance(value, dict):
        return {name: _shareable(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_shareable(inner) for inner in value]
    return without_local_folders(value) if isinstance(value, str) else value


def _counts(samples: pd.DataFrame, by: pd.Series, title: str) -> str:
    common = by.value_counts().index[:LONGEST_TABLE]
    rows = [
        [str(name), f"{len(group):,}", f"{group['video_id'].nunique():,}", f"{group['duration_s'].sum() / 60:,.1f}"]
        for name, group in samples[["video_id", "duration_s"]].groupby(by.where(by.isin(common), "others"))
    ]
    return _table([title, "clips", "videos", "minutes"], rows)


def _table(header: list[str], rows: list[list[str]]) -> str:
    as_text = [[_escaped(cell) for cell in row] for row in rows]
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *as_text])


def _escaped(cell: str) -> str:
    """On one line, and with nothing that Markdown would take for markup."""
    return re.sub(r"[][\\`*_<>|&!~$]", r"\\\g<0>", " ".join(cell.split()))
