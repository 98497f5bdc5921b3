"""What the data set is made of."""

from typing import Any

import numpy as np
import pandas as pd

from reelsift.records import Floats
from reelsift.reports.pages.charts import commonest, histogram, resolutions
from reelsift.reports.results import Results
from reelsift.reports.thumbnails import Gallery, file_name

EXAMPLES, MOST_POINTS = 30, 1500
MAP_COLUMNS, MAP_ROWS = 10, 6


def content(results: Results, gallery: Gallery) -> dict[str, Any]:
    is_selected = results.clips["verdict"] == "selected"
    wanted = ["duration_s", "width", "height", "aspect_class", "source", "licence", "tags"]
    clips = results.clips.filter(wanted)[is_selected]
    makeup = {
        "Resolution": resolutions(clips),
        "Shape": commonest(clips["aspect_class"]),
        "Largest sources": [(file_name(source), count) for source, count in commonest(clips["source"])],
    }
    if "licence" in clips:
        makeup["Licence"] = commonest(clips["licence"].fillna("").replace("", "not stated"))
    if "tags" in clips:
        makeup["Tags"] = commonest(clips["tags"].str.split(", ").explode())
    return {
        "lengths": histogram(clips["duration_s"]),
        "makeup": makeup,
        "cards": gallery.cards(results.first(is_selected, EXAMPLES)),
        "map": _map(results.first(is_selected, MOST_POINTS), results, gallery)
        if results.settings.embed.enabled
        else None,
    }


def _map(clips: pd.DataFrame, results: Results, gallery: Gallery) -> dict[str, Any] | None:
    parts = list(gallery.stored.vectors(results.settings, clips["clip_id"]))
    if sum(len(rows) for rows, _ in parts) < 3:
        return None
    rows, vectors = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
    order = np.argsort(rows)
    points = _principal_plane(vectors[order].astype(np.float32))
    points = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9) * 0.999
    cells = (points * [MAP_COLUMNS, MAP_ROWS]).astype(int)
    shown = np.unique(cells, axis=0, return_index=True)[1]
    cards = gallery.cards(clips.take(rows[order][shown]))
    return {
        "count": len(points),
        "dots": "".join(f"M{x:.1f} {y:.1f}h0" for x, y in (points * 100).tolist()),
        "cards": zip(cells[shown].tolist(), cards, strict=True),
        "columns": MAP_COLUMNS,
        "rows": MAP_ROWS,
    }


def _principal_plane(vectors: Floats) -> Floats:
    """By subspace iteration, since two components are wanted out of hundreds."""
    centred = vectors - vectors.mean(axis=0)
    basis = centred[:8].T
    for _ in range(6):
        basis = np.linalg.qr(centred.T @ (centred @ basis))[0]
    left, lengths, _ = np.linalg.svd(centred @ basis, full_matrices=False)
    return left[:, :2] * lengths[:2]
