"""Groups of duplicates, side by side."""

from typing import Any

import pandas as pd

from reelsift.reports.pages.charts import commonest, has_cause
from reelsift.reports.results import Results
from reelsift.reports.thumbnails import Gallery

LARGEST, AT_RANDOM, COPIES, REFERENCE_MATCHES = 6, 14, 3, 10


def content(results: Results, gallery: Gallery) -> dict[str, Any]:
    clips = results.clips
    sizes = clips["duplicate_of"].value_counts(sort=False)
    shown = list(dict.fromkeys([*sizes.nlargest(LARGEST).index, *sizes.index[: LARGEST + AT_RANDOM]]))
    shown = shown[: LARGEST + AT_RANDOM]
    copies = clips[clips["duplicate_of"].isin(shown)].groupby("duplicate_of").head(COPIES)
    members = pd.concat([clips[clips["clip_id"].isin(shown)], copies])
    cards_of: dict[str, list[Any]] = {}
    for kept, card in zip(members["duplicate_of"].fillna(members["clip_id"]), gallery.cards(members), strict=True):
        cards_of.setdefault(kept, []).append(card)
    matches = has_cause(clips["reason"], "matches a reference video")
    return {
        "enabled": results.settings.dedup.enabled,
        "group_count": len(sizes),
        "sizes": commonest((sizes + 1).astype("str") + " clips"),
        "groups": [(int(sizes[kept]) + 1, cards_of[kept]) for kept in shown],
        "match_count": int(matches.sum()),
        "matches": gallery.cards(results.first(matches, REFERENCE_MATCHES)),
    }
