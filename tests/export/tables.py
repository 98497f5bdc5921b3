"""Laying formats out from made-up tables, without cutting anything."""

import hashlib
import json
from dataclasses import asdict

import pandas as pd

from reelsift.config.load import validate
from reelsift.export import publish
from reelsift.export.ledger import Header, updating
from reelsift.export.records import Cut
from reelsift.export.samples import samples_of
from reelsift.export.store import Store

STILLS = [f"still {number}".encode() for number in range(6)]


def lay_out(folder, clips, captions=None, **export):
    """Each clip is a dict of its columns, and under `cut` whatever its file has of its own."""
    settings, store = validate({"export": export}), Store(folder / "store")
    store.folder.mkdir(exist_ok=True)
    rows, cuts = [], []
    for number, clip in enumerate(clips):
        name = f"clip{number}"
        row = {
            "clip_id": name,
            "video_id": f"v{number}",
            "source": f"/data/v{number}.mp4",
            "footage": f"v{number}",
            "start_s": 0.0,
            "end_s": 5.0,
        }
        rows.append(row := row | {"verdict": "selected", "duplicate_of": None} | clip)
        (store.folder / f"{name}.mp4").write_bytes(content := name.encode() * 2000)
        store.stills_file(f"{name}.mp4").write_bytes(b"".join(STILLS))
        file = {"file": f"{name}.mp4", "size_bytes": len(content), "sha256": hashlib.sha256(content).hexdigest()}
        shape = {"kept": 1.0, "frames": 125, "fps": 25.0, "width": 320, "height": 180, "still_sizes": [7] * 6}
        span = {"start_s": row["start_s"], "end_s": row["end_s"]}
        cuts.append(asdict(Cut(row["clip_id"], **file | shape | span | row.pop("cut", {}))))
    samples = samples_of(pd.DataFrame(rows), pd.DataFrame(cuts), settings.export.splits, captions or {})
    with updating(folder / "export", Header("settings"), folder / "aside") as ledger:
        publish.write_formats(ledger, samples, settings, store)
        left_out = pd.DataFrame({"reason": pd.Series([], dtype="str")})
        publish.write_descriptions(ledger, samples, left_out, settings, {"versions": {}, "models": {}})
    return folder / "export"


def read_jsonl(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]
