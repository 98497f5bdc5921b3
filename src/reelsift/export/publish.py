"""Fills an export folder: the formats, and beside them the manifest, the card and the lists for people."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from reelsift.addresses import without_local_folders
from reelsift.config.settings import Settings
from reelsift.export.card import card
from reelsift.export.formats import ALWAYS_IN_SPLIT_FOLDERS, FORMATS
from reelsift.export.formats.part import Part
from reelsift.export.ledger import MANIFEST, Ledger
from reelsift.export.samples import MANIFEST_COLUMNS
from reelsift.export.store import Store
from reelsift.records import Floats
from reelsift.storage.sheets import write_csv
from reelsift.storage.tables import write_table

CREDIT_COLUMNS = ["video_id", "source", "title", "attribution", "licence", "licence_url", "licence_status"]


def write_formats(ledger: Ledger, samples: pd.DataFrame, settings: Settings, store: Store) -> None:
    export = settings.export
    for name in dict.fromkeys(export.formats):
        has_split_folders = export.splits.validation or export.splits.test or name in ALWAYS_IN_SPLIT_FOLDERS
        for split, table in samples.groupby("split"):
            FORMATS[name](Part(table, f"{name}/{split}" if has_split_folders else name, export, store, ledger))


def write_descriptions(
    ledger: Ledger, samples: pd.DataFrame, left_out: pd.DataFrame, settings: Settings, provenance: dict[str, Any]
) -> None:
    left_out = left_out.assign(reason=left_out["reason"].map(without_local_folders).astype("str"))
    ledger.write("attribution.csv", partial(write_csv, table=samples[CREDIT_COLUMNS].drop_duplicates("video_id")))
    ledger.write("left_out.csv", partial(write_csv, table=left_out))
    ledger.write_bytes("README.md", card(samples, left_out, settings, provenance).encode(), may_be_edited=True)
    manifest = pa.Table.from_pandas(samples[MANIFEST_COLUMNS], preserve_index=False)
    ledger.write(MANIFEST, partial(write_table, table=manifest))


def write_embeddings(ledger: Ledger, vectors: Floats) -> None:
    def make(draft: Path) -> None:
        with draft.open("wb") as file:
            np.save(file, vectors)

    ledger.write("embeddings.npy", make)
