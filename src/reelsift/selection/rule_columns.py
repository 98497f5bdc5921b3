"""The columns that the user's own Snakemake rules compute for each pack."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd
import pyarrow as pa

from reelsift.errors import ReelsiftError


def with_rule_columns(clips: pd.DataFrame, tables: Mapping[str, Path]) -> pd.DataFrame:
    """`tables` has the Parquet file of each column. A clip without a row there gets no value."""
    for column, path in tables.items():
        try:
            values = pd.read_parquet(path, columns=["clip_id", column]).set_index("clip_id")[column].astype(float)
        except (pa.ArrowInvalid, ValueError) as error:
            cause = str(error).splitlines()[0][:200]
            raise ReelsiftError(
                f"{path} must be a Parquet file with clip_id and the number {column}: {cause}"
            ) from None
        if values.index.has_duplicates:
            raise ReelsiftError(f"{path} has two rows for {values.index[values.index.duplicated()][0]}")
        clips = clips.assign(**{column: clips["clip_id"].map(values).astype(float)})
    return clips
